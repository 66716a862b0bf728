"""The patterns of one count, each with its route: what the plan and `-v` know of them."""

from collections.abc import Sequence

from fastwc.base.tuples import NamedTuple
from fastwc.regex import replacing, routes
from fastwc.regex.matchers import ClassRuns
from fastwc.regex.routes import Route
from fastwc.regex.search import backtracking_warning, quoted
from fastwc.tokens.rule import Rule


class PatternUse(NamedTuple):
    option: str
    pattern: str
    route: Route

    @property
    def is_native(self) -> bool:
        return self.route.matcher is not None

    @property
    def copies_lines(self) -> bool:
        """Whether a line that is not ASCII is copied whole. Runs are cut a piece at a time."""
        matcher = self.route.matcher
        if isinstance(matcher, ClassRuns) and self.option == "`--pattern`":
            return False
        return self.option == "`--replace`" or matcher is None or bool(matcher.atoms())

    @property
    def warning(self) -> str:
        """PCRE2 tells when it backtracks too much. `re` cannot, so its patterns are judged here."""
        if self.is_native or not self.route.has_nested_repeats:
            return ""
        return backtracking_warning(self.pattern, "has a repeat inside a repeat")

    def describe(self) -> str:
        return f"{self.option} {quoted(self.pattern)}: {self.route.describe()}"


def uses_of(
    rule: Rule,
    grep: Sequence[str],
    exclude_lines: Sequence[str],
    parse: str | None = None,
    where: Sequence[str] = (),
) -> list[PatternUse]:
    """Return every pattern, in the order of the steps. `where` has those of `~` and `!~`."""
    uses = [
        PatternUse(option, pattern, routes.choose(pattern, "filter"))
        for option, patterns in (("`--grep`", grep), ("`--exclude-lines`", exclude_lines))
        for pattern in patterns
    ]
    if parse is not None:
        uses.append(PatternUse("`--parse`", parse, routes.for_parsing(parse)))
    uses += [PatternUse("`--where`", pattern, routes.choose(pattern, "value")) for pattern in where]
    if rule.cut == "pattern":
        route = routes.choose(rule.pattern, "cut", rule.group)
        uses.append(PatternUse("`--pattern`", rule.pattern, route))
    for (pattern, _), route in zip(rule.replace, _replace_routes(rule), strict=True):
        uses.append(PatternUse("`--replace`", pattern, route))
    return uses


def replaces_natively(rule: Rule) -> bool:
    """Tell whether a `Replacer` does the rule's replacements: it does all of them, or none."""
    return bool(rule.replace) and all(route.matcher for route in _replace_routes(rule))


def _replace_routes(rule: Rule) -> list[Route]:
    found = [replacing.route_of(pattern, text) for pattern, text in rule.replace]
    if rule.ngram > 1:
        return [route.left_to_re("n-grams need one token at a time") for route in found]
    if rule.is_of_model:
        return [route.left_to_re("a pre-token may hold a line end") for route in found]
    if not all(route.matcher for route in found):
        return [route.left_to_re("another `--replace` needs it") for route in found]
    return found
