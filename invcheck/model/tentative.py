"""What a diagram's words may mean. Resolution, which knows the names, settles or drops each."""

from invcheck.model.actions import Forget
from invcheck.model.scenario import Invariant, Mark


class Claim(Invariant):
    """A note such as `invariant: x > 3`, which may have been written for people alone.

    If it does not resolve, that is a warning and no input error.
    """

    __slots__ = ()


class Aside(Invariant):
    """`{Ready}` among a note's words. If it does not resolve, it is data such as `{payload}`."""

    __slots__ = ()


class SharedMark(Mark):
    """`state=Ready` in a note across lifelines. It marks those whose machine has that state."""

    __slots__ = ()


class MayAssign(Forget):
    """Words such as `increment n` that are no action. `variables` are the names they may change."""

    __slots__ = ()
