"""A webhook that keeps what it is sent."""

from tests.support.rest import RestServer


class Receiver(RestServer):
    def __init__(self):
        super().__init__(self._take)
        self.is_up = True
        self.bodies = []

    def _take(self, _, body):
        if not self.is_up:
            return 503, {}
        self.bodies.append(body)
        return {}

    @property
    def events(self):
        return [event for body in self.bodies for event in body["events"]]
