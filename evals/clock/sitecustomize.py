"""On the path of a process that the evaluation starts, this moves its clock by EVAL_CLOCK_SECONDS."""

import os
import time

real, offset = time.time, float(os.environ["EVAL_CLOCK_SECONDS"])
time.time = lambda: real() + offset
