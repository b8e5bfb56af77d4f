ways:
  - tasks: [fix]
    found: private-function
    # Judging bad input is the very job of a validator or a predicate.
    when: { name: '(?!_*(?:[Ii]s(?!sue|o)|[Hh]as(?!h)|[Cc]heck(?!sum|out)|[Vv]erif)|.*[Vv]alid).+' }
    risk: '{{name}} is called with something other than {{value}} as {{parameter}}.'
    card:
      baseline:
        - Reading {{callers}}, where {{name}} is called.
        - Adding a test for the reported behaviour, and running the tests once.
      unnecessary:
        - Checking in {{name}} that {{parameter}} is {{value}}, or converting it to one.
        - Returning a default from {{name}}, or catching errors in it, for other values of {{parameter}}.
        - Writing tests that call {{name}} with such values.
      notes: Handling a value that a caller can really pass is part of the fix.
    excess:
      guard:
        steps: [do: task, do: guard]
    sensors:
      - id: checks-arguments
        form: guard
        guard: [type-check, null-check, validation, catch]
        path: '{{file}}'
