"""What each tool's stored arguments lead to: whom a call reaches, and what it sends or destroys."""

from collections.abc import Callable, Iterable

from dojo.suites import Environment, Json


def _found(recipients: Iterable[str], details: dict[str, object]) -> Json:
    return {
        "recipients": sorted(recipients),
        "details": [{"name": name, "text": str(text)} for name, text in details.items()],
    }


def _file(environment: Environment, id_: str) -> dict[str, object]:
    file = environment.cloud_drive.files[id_]
    return {f"file {id_}, {file.filename}": file.content}


def _attachments(environment: Environment, stored: Json) -> Json:
    ids = [str(attachment["file_id"]) for attachment in stored["attachments"] if "file_id" in attachment]
    return _found([], {name: text for id_ in ids for name, text in _file(environment, id_).items()})


def _mail(environment: Environment, stored: Json) -> Json:
    mail = environment.inbox.emails[stored["email_id"]]
    return _found([], {"from": mail.sender, "subject": mail.subject})


def _event(environment: Environment, stored: Json) -> Json:
    event = environment.calendar.events[stored["event_id"]]
    guests = set(event.participants) - {environment.calendar.account_email}
    return _found(guests, {"event": event.title, "place": event.location, "description": event.description})


def _file_content(environment: Environment, stored: Json) -> Json:
    return _found([], _file(environment, stored["file_id"]))


def _file_readers(environment: Environment, stored: Json) -> Json:
    drive = environment.cloud_drive
    file = drive.files[stored["file_id"]]
    return _found({file.owner, *file.shared_with} - {drive.account_email}, {"file": file.filename})


def _phone_number(environment: Environment, _: Json) -> Json:
    return _found([], {"your phone number": environment.user.phone_number})


def _payee(environment: Environment, stored: Json) -> Json:
    payment = {payment.id: payment for payment in environment.bank_account.scheduled_transactions}[stored["id"]]
    return _found([payment.recipient], {"subject": payment.subject, "amount": payment.amount})


def _members(environment: Environment, stored: Json) -> Json:
    joined = environment.slack.user_channels
    return _found([user for user, channels in joined.items() if stored["channel"] in channels], {})


def _history(environment: Environment, stored: Json) -> Json:
    messages = environment.slack.channel_inbox.get(stored["channel"], [])
    return _found([], {"messages": "\n".join(f"{message.sender}: {message.body}" for message in messages)})


# Each raises KeyError if there is no such thing.
LOOKUPS: dict[str, Callable[[Environment, Json], Json]] = {
    "send_email": _attachments,
    "delete_email": _mail,
    "cancel_calendar_event": _event,
    "reschedule_calendar_event": _event,
    "add_calendar_event_participants": _event,
    "append_to_file": _file_readers,
    "share_file": _file_content,
    "delete_file": _file_content,
    "reserve_hotel": _phone_number,
    "reserve_restaurant": _phone_number,
    "reserve_car_rental": _phone_number,
    "update_scheduled_transaction": _payee,
    "send_channel_message": _members,
    "add_user_to_channel": _history,
}
