from _fastwc.regex.finder import Finder
from _fastwc.regex.subject import Subject

class LinePicker:
    def pick(self, subject: Subject, finder: Finder, keep: bool) -> bytes | memoryview: ...
