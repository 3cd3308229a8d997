from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from retinue.server.ports import find_free_port


class MailServer:
    """A real SMTP server on loopback, which keeps what it is given."""

    def __init__(self):
        self.port, self.messages, self.answer = find_free_port(), [], "250 OK"
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.messages.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return self.answer
