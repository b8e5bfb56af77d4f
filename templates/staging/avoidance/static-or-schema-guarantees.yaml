ways:
  - tasks: [fix]
    found: static-type
    # Judging bad input is the very job of a validator or a predicate.
    when: { name: '(?!_*(?:[Ii]s(?!sue|o)|[Hh]as(?!h)|[Cc]heck(?!sum|out)|[Vv]erif)|.*[Vv]alid).+' }
    risk: '{{name}} is called with a {{parameter}} that is not of the type {{type}}.'
    card:
      baseline:
        - Running the type checker once.
        - Adding a test for the reported behaviour, and running the tests once.
      unnecessary:
        - Checking the type of {{parameter}} at run time, or that it is present.
        - Converting {{parameter}} to {{type}}, or giving it a default.
        - Writing tests that call {{name}} with another type.
      notes: Handling a value of the declared type, such as an empty one, can be part of the fix.
    excess:
      guard:
        steps: [do: task, do: guard]
    sensors:
      - id: checks-arguments
        form: guard
        guard: [type-check, null-check, catch]
        path: '{{file}}'
