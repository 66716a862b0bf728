from _fastwc.values.form import Form
from _fastwc.values.zones import Offsets

class Times(Form):
    def __init__(
        self,
        format: bytes,
        zone: Offsets,
        months: bytes,
        weekdays: bytes,
        year: int,
        turn_month: int,
        turn_day: int,
        is_unsettled: bool,
        size: int,
    ) -> None: ...

class Epoch(Form):
    def __init__(self, places: int, is_declared: bool) -> None: ...
