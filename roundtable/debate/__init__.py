"""The rules of a debate, with no I/O, clock or unseeded randomness. Start reading at `machine.py`."""
