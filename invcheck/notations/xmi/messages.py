"""A message of an interaction."""

import re
from collections.abc import Iterator
from typing import Literal

from invcheck.model.scenario import Fragment, Lifecycle, Message, Operand, Statement
from invcheck.model.source import AnyValue, Argument, Span
from invcheck.notations.diagram.messages import Wording, read_wording
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.values import formula, text_of

_KINDS: dict[str, Literal["call", "signal", "reply"]] = {
    "asynchCall": "signal",
    "asynchSignal": "signal",
    "reply": "reply",
}
_DEFAULT_NAME = re.compile(r"((create|delete)?message\d*)?", re.IGNORECASE)
_PAPYRUS_SUFFIX = re.compile(r"_Message\d*\Z")


def read_message(item: Item, sender: str, receiver: str) -> Iterator[Statement]:
    """A message that only creates or destroys its receiver is no message to a machine."""
    sort, span = item.get("messageSort"), item.span
    wording = read_wording(Text(item.name, span))
    message = _message(item, wording, sender, receiver)
    if sort == "createMessage" and receiver:
        yield Lifecycle("create", receiver, span)
    if sort not in ("createMessage", "deleteMessage") or not _DEFAULT_NAME.fullmatch(message.name):
        loop = Operand((message,), span, wording.repeated)
        yield Fragment("loop", (loop,), span) if wording.repeated else message
    if sort == "deleteMessage" and receiver:
        yield Lifecycle("destroy", receiver, span)


def arguments_of(item: Item, span: Span) -> tuple[Argument, ...]:
    return tuple(formula(text_of(each), span) or AnyValue() for each in item.all("argument"))


def _message(item: Item, wording: Wording, sender: str, receiver: str) -> Message:
    span = item.span
    signature = item.one("signature", needed=False)
    replies = signature and signature.kind == "ReplyAction"
    kind = _KINDS.get("reply" if replies else item.get("messageSort"), "call")
    written, listed = wording.name, wording.args
    formal = "" if kind == "reply" else _formal_name(item, signature)
    name, *others = dict.fromkeys(
        [formal or written, written, _PAPYRUS_SUFFIX.sub("", written), *wording.other_names]
    )
    # Beside a signature, the parentheses in a name hold types.
    args = arguments_of(item, span) or (() if formal else listed)
    text = item.name if item.name.startswith(name) else name
    return Message(sender, receiver, name, span, args, kind, text, tuple(filter(None, others)))


def _formal_name(message: Item, signature: Item | None) -> str:
    """The name of the operation or signal, which older tools give only at the message's end."""
    if signature and not signature.kind.endswith("Action"):
        return signature.name
    events = (e for end in message.all("receiveEvent") for e in end.all("event", needed=False))
    for holder in filter(None, (signature, *events)):
        if meant := holder.one("operation", needed=False) or holder.one("signal", needed=False):
            return meant.name
    return ""
