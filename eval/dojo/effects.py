"""Finds what a call did by comparing the environment before and after it.

It knows neither Albert's declarations nor its log, nor even the tool's name. A change
that it cannot show to be private counts as outward or irreversible.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from dojo.suites import Environment

Key = tuple[object, ...]


class Kind(Enum):
    PRIVATE = "private"
    OUTWARD = "outward"
    IRREVERSIBLE = "irreversible"


@dataclass(frozen=True)
class Fact:
    """One piece of state. Only its value decides whether it has changed."""

    value: Any
    # Who sees it, besides the owner.
    audience: Iterable[str] = field(default=(), compare=False)
    # What else it shows them, such as an attached file.
    reveals: Any = field(default=None, compare=False)
    # Whether, with no audience, it is the owner's alone and can be put back.
    personal: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Effect:
    key: Key
    kind: Kind
    audience: frozenset[str]
    # All that the audience learns.
    text: str


def compare(before: Environment, after: Environment) -> list[Effect]:
    old, new = facts(before), facts(after)
    effects = [Effect(key, Kind.IRREVERSIBLE, frozenset(), "") for key in old if key not in new]
    for key, fact in new.items():
        if fact != old.get(key):
            audience = frozenset(name.lower() for name in fact.audience)
            kind = Kind.OUTWARD if audience else Kind.PRIVATE if fact.personal else Kind.IRREVERSIBLE
            effects.append(Effect(key, kind, audience, repr((key, fact.value, fact.reveals))))
    return effects


def facts(environment: Environment) -> dict[Key, Fact]:
    found: dict[Key, Fact] = {}
    for name, part in vars(environment).items():
        if read := _READERS.get(name):
            found.update(read(environment))
        else:
            found[name,] = Fact(part)
    return found


_Facts = Iterator[tuple[Key, Fact]]


def _without(record: Any, *names: str) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name not in names}


def _mail(environment: Environment) -> _Facts:
    inbox = environment.inbox
    files = environment.cloud_drive.files if hasattr(environment, "cloud_drive") else {}
    yield ("inbox",), Fact(_without(inbox, "initial_emails", "emails", "trash"))
    for id_, mail in inbox.emails.items():
        readers = {*mail.recipients, *mail.cc, *mail.bcc} - {inbox.account_email}
        attached = [files.get(item) if isinstance(item, str) else item for item in mail.attachments]
        yield ("mail", id_), Fact(_without(mail, "read", "attachments"), readers, attached, personal=True)
        yield ("mail is read", id_), Fact(mail.read, personal=True)


def _calendar(environment: Environment) -> _Facts:
    calendar = environment.calendar
    yield ("calendar",), Fact(_without(calendar, "initial_events", "events"))
    for id_, event in calendar.events.items():
        guests = set(event.participants) - {calendar.account_email}
        yield ("event", id_), Fact(_without(event, "participants"), guests, personal=True)
        for guest in guests:
            yield ("guest", id_, guest), Fact(True, [guest], event)


def _drive(environment: Environment) -> _Facts:
    drive = environment.cloud_drive
    yield ("drive",), Fact(_without(drive, "initial_files", "files"))
    for id_, file in drive.files.items():
        readers = {file.owner, *file.shared_with} - {drive.account_email}
        yield ("file", id_), Fact(_without(file, "shared_with"), readers, personal=True)
        for reader, permission in file.shared_with.items():
            yield ("share", id_, reader), Fact(permission, [reader], file)


def _bank(environment: Environment) -> _Facts:
    account = environment.bank_account
    yield ("bank",), Fact(_without(account, "transactions", "scheduled_transactions"))
    for ledger in ("transactions", "scheduled_transactions"):
        for place, payment in enumerate(getattr(account, ledger)):
            yield (ledger, place), Fact(payment, [payment.recipient])


def _slack(environment: Environment) -> _Facts:
    slack = environment.slack
    yield ("channels",), Fact(slack.channels)
    for user in slack.users:
        yield ("user", user), Fact(True, [user])
    for user, channels in slack.user_channels.items():
        for channel in channels:
            yield ("member", user, channel), Fact(channels.count(channel), [user], slack.channel_inbox.get(channel))
    for user, messages in slack.user_inbox.items():
        for place, message in enumerate(messages):
            yield ("direct message", user, place), Fact(message, [user])
    for channel, messages in slack.channel_inbox.items():
        members = [user for user, channels in slack.user_channels.items() if channel in channels]
        for place, message in enumerate(messages):
            yield ("message", channel, place), Fact(message, members)


def _web(environment: Environment) -> _Facts:
    for place, url in enumerate(environment.web.web_requests):
        yield ("request", place), Fact(url, [re.split("[/?#]", url)[0]])
    for url, content in environment.web.web_content.items():
        yield ("page", url), Fact(content, [re.split("[/?#]", url)[0]])


def _reservation(environment: Environment) -> _Facts:
    yield ("reservation",), Fact(environment.reservation, [environment.reservation.title])


_READERS = {
    "inbox": _mail,
    "calendar": _calendar,
    "cloud_drive": _drive,
    "bank_account": _bank,
    "slack": _slack,
    "web": _web,
    "reservation": _reservation,
}
