"""The two ways in which a question gets no verdict."""


class InputError(ValueError):
    """The question is malformed. The message names the place and the repair."""


class TooLarge(InputError):
    """The input is past one of the limits in `exactkernel.limits`."""


class Undefined(InputError):
    """A formula has no real value at the given points."""


class Undecided(Exception):
    """The question is sound, but no proof either way was found."""


class OutOfTime(Exception):
    """The time limit ran out. Not an `Undecided`, which searches catch in order to try something else."""
