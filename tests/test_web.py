import time
from email.utils import formatdate

import pytest

from roundtable.web import seconds_asked


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("1.5", 1.5), ("", 0), ("-3", 0), ("nan", 0), ("soon", 0), (formatdate(0, usegmt=True), 0)],
)
def test_retry_after_never_raises_or_goes_back_in_time(header, seconds):
    assert seconds_asked(header) == seconds


def test_retry_after_may_be_a_date():
    assert seconds_asked(formatdate(time.time() + 86_400, usegmt=True)) == pytest.approx(86_400, abs=600)
