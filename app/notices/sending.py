"""Sends the outbox by SMTP. A mail is marked sent only after the server has taken it."""

import logging
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from sqlalchemy import Row, select, update

from app.database.bulk import in_pages
from app.errors import Refusal
from app.notices.outbox import checked_address
from app.notices.tables import outbox
from app.runtime import Runtime
from app.settings import Settings

GIVE_UP_AFTER = timedelta(days=3)
_LONGEST_WAIT_MINUTES = 60
_TIMEOUT_SECONDS = 30
_PORTS = {"smtp": 25, "smtps": 465}
# Folding a long link, as in List-Unsubscribe, would turn it into encoded words.
_POLICY = SMTP.clone(max_line_length=998, cte_type="7bit")

log = logging.getLogger(__name__)


def send_due_mail(runtime: Runtime) -> None:
    """Without SMTP_URL, mail stays in the outbox."""
    if not runtime.settings.smtp_url:
        return
    due = select(outbox).where(outbox.c.due_at <= runtime.now())
    with runtime.db.lock("send-mail", wait=False) as won:
        for mails in in_pages(runtime.db, due, outbox.c.id, size=50) if won else ():
            waiting = list(mails)
            try:
                with _session(runtime.settings) as session:
                    while waiting:
                        _send(runtime, session, waiting[0])
                        del waiting[0]
            except OSError as error:
                for mail in waiting:
                    _note_failure(runtime, mail, error, final=False)
                return


@contextmanager
def _session(settings: Settings) -> Iterator[smtplib.SMTP]:
    assert settings.smtp_url
    url = urlsplit(settings.smtp_url.get_secret_value())
    host, port = url.hostname or "", url.port or _PORTS[url.scheme]
    own_name, context = urlsplit(settings.base_url).hostname, ssl.create_default_context()
    session = (
        smtplib.SMTP_SSL(host, port, own_name, timeout=_TIMEOUT_SECONDS, context=context)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, port, own_name, timeout=_TIMEOUT_SECONDS)
    )
    with closing(session):
        session.ehlo_or_helo_if_needed()
        # A password never crosses the network in the clear: starttls() fails if it is not offered.
        local = host in ("localhost", "127.0.0.1", "::1")
        wanted = session.has_extn("starttls") and (url.username or not local)
        if url.scheme == "smtp" and (wanted or (url.username and not local)):
            session.starttls(context=context)
        if url.username:
            session.login(unquote(url.username), unquote(url.password or ""))
        yield session
        with suppress(OSError):
            session.quit()


def _send(runtime: Runtime, session: smtplib.SMTP, mail: Row[Any]) -> None:
    try:
        session.send_message(_message(runtime, mail))
    except smtplib.SMTPRecipientsRefused as error:
        code, _ = next(iter(error.recipients.values()))
        _note_failure(runtime, mail, error, final=code >= 500)
    except smtplib.SMTPDataError as error:
        _note_failure(runtime, mail, error, final=error.smtp_code >= 500)
    except (smtplib.SMTPNotSupportedError, Refusal, ValueError) as error:
        _note_failure(runtime, mail, error, final=True)
    else:
        _note(runtime, mail, sent_at=runtime.now(), due_at=None, last_error=None)


def _message(runtime: Runtime, mail: Row[Any]) -> EmailMessage:
    settings = runtime.settings
    sender = settings.mail_from or f"Pricefold <pricefold@{urlsplit(settings.base_url).hostname}>"
    name, _, domain = checked_address(mail.recipient).partition("@")
    message = EmailMessage(_POLICY)
    message["From"] = sender
    message["To"] = f"{name}@{domain.encode('idna').decode()}"
    message["Subject"] = mail.subject
    message["Date"] = mail.created_at
    # The same on every attempt, so that a mail sent again after a crash is shown once.
    stamp = f"{mail.id}.{mail.created_at:%Y%m%d%H%M%S%f}"
    message["Message-ID"] = f"<{stamp}@{parseaddr(sender)[1].partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    for header, value in mail.headers.items():
        message[header] = value
    message.set_content(mail.body)
    return message


def _note_failure(runtime: Runtime, mail: Row[Any], error: Exception, final: bool) -> None:
    now = runtime.now()
    final = final or now - mail.created_at >= GIVE_UP_AFTER
    wait = timedelta(minutes=min(2**mail.attempts, _LONGEST_WAIT_MINUTES))
    log.warning("mail not sent", extra={"mail": mail.id, "cause": type(error).__name__})
    _note(runtime, mail, due_at=None if final else now + wait, last_error=str(error)[:500])


def _note(runtime: Runtime, mail: Row[Any], **values: Any) -> None:
    noting = update(outbox).where(outbox.c.id == mail.id)
    with runtime.db.writing() as connection:
        connection.execute(noting.values(attempts=mail.attempts + 1, **values))
