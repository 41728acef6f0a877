"""On the path of a process that a test starts, this sets its clock ahead by CLOCK_OFFSET seconds."""

import os
import time

real, offset = time.time, float(os.environ["CLOCK_OFFSET"])
time.time = lambda: real() + offset
