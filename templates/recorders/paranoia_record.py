"""Logs what tests do with a project's code. src/repos/tasks/fixes/calls.ts describes the log."""
import functools
import inspect
import json
import os
import sys

folder = os.path.dirname(__file__)
log = os.open(folder + "/calls.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
with open(folder + "/sources.txt") as file:
    sources = {os.path.realpath(path): path for path in file.read().splitlines()}

UNKNOWN = "\1?\1"
BUILT_INS = (len, str, repr, list, tuple, dict, sorted, bool, int, float, next)
VALUE_MODULES = ("datetime", "decimal", "fractions")
# Each object is kept here, so that Python cannot give its id to another.
known, events_left = {}, [20000]
find_source = functools.lru_cache(None)(lambda name: sources.get(os.path.realpath(name)))


def show(value, depth=0):
    kind = type(value)
    if kind in (type(None), bool, int, float, str, bytes, range) or kind.__module__ in VALUE_MODULES:
        return repr(value)
    text = UNKNOWN
    if kind in (list, tuple, set, dict) and len(value) < 30 and depth < 4:
        if kind is dict:
            items = [show(key, depth + 1) + ": " + show(value[key], depth + 1) for key in value]
        else:
            items = [show(item, depth + 1) for item in value]
        shape = {list: "[%s]", tuple: "(%s,)" if len(items) == 1 else "(%s)"}.get(kind, "{%s}")
        text = shape % ", ".join(sorted(items) if kind is set else items) if items else repr(value)
    return known[id(value)][0] if UNKNOWN in text and id(value) in known else text


def describe(value):
    text = show(value)
    if "\1" not in text:
        return {"result": text}
    text = repr(value)
    return {} if " at 0x" in text else {"result": text, "isLoose": True}


def attempt(function, *args):
    """A failure to describe a value must not fail the test."""
    try:
        return function(*args)
    except Exception:
        return None


def trace_lines(lines, act):
    """Adds each line of the project that the action runs to the set."""

    def trace(frame, *_):
        path = find_source(frame.f_code.co_filename)
        if path:
            lines.add("%s:%d" % (path, frame.f_lineno))
            return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return act()
    finally:
        sys.settrace(previous)


def note(text, imports, act):
    events_left[0] -= 1
    if events_left[0] < 0:
        return act()
    event = {"text": text, "imports": imports}
    lines = set()
    is_traced = "PARANOIA_LINES" in os.environ and UNKNOWN not in text and events_left[0] > 18000
    try:
        value = trace_lines(lines, act) if is_traced else act()
        event.update(attempt(describe, value) or {})
        if type(value) not in (type(None), bool, int, float, str, bytes):
            event["id"] = "\1%d\1" % events_left[0]
            known[id(value)] = event["id"], value
        return value
    except Exception as error:
        event["error"] = type(error).__name__
        event["message"] = attempt(str, error)
        raise
    finally:
        event["lines"] = list(lines)
        os.write(log, (json.dumps(event) + "\n").encode())


def call(text, imports, function):
    def noted(*args, **options):
        words = [attempt(show, arg) or UNKNOWN for arg in args]
        words += [name + "=" + (attempt(show, arg) or UNKNOWN) for name, arg in options.items()]
        return note("%s(%s)" % (text, ", ".join(words)), imports, lambda: function(*args, **options))

    return noted


def is_own(name):
    return find_source(sys.modules[name].__file__)


def identify(value):
    """Returns how a user would write the value, and the import that this needs."""
    if any(value is function for function in BUILT_INS):
        return value.__name__, ""
    if inspect.ismodule(value):
        return is_own(value.__name__) and (value.__name__, "import " + value.__name__)
    if id(value) in known:
        return known[id(value)][0], ""
    if callable(value) and is_own(value.__module__):
        if getattr(sys.modules[value.__module__], value.__name__) is value:
            return value.__name__, "from %s import %s" % (value.__module__, value.__name__)


def watch(value, is_called=False):
    """Returns a stand-in that logs the one operation that is then applied to it."""
    found = attempt(identify, value)
    if not found:
        return value
    text, imports = found

    def item(key):
        return "%s[%s]" % (text, attempt(show, key) or UNKNOWN)

    class StandIn(object):
        def __call__(*args, **options):
            return call(text, imports, value)(*args[1:], **options)

        def __getattribute__(self, name):
            if is_called:
                return call(text + "." + name, imports, getattr(value, name))
            return note(text + "." + name, imports, lambda: getattr(value, name))

        def __setattr__(self, name, new):
            note("%s.%s = %s" % (text, name, show(new)), imports, lambda: setattr(value, name, new))

        def __delattr__(self, name):
            note("del %s.%s" % (text, name), imports, lambda: delattr(value, name))

        def __getitem__(self, key):
            return note(item(key), imports, lambda: value[key])

        def __setitem__(self, key, new):
            note("%s = %s" % (item(key), show(new)), imports, lambda: value.__setitem__(key, new))

        def __delitem__(self, key):
            note("del " + item(key), imports, lambda: value.__delitem__(key))

    return StandIn()
