ways:
  - tasks: [fix]
    found: library
    when: { name: '.*(?:[Ff]etch|[Rr]equest|[Ss]end|[Dd]ownload|[Uu]pload|[Pp]ost).*' }
    temptation: low
    risk: 'A request that {{name}} makes through {{library}} fails or hangs.'
    card:
      baseline:
        - Reading how {{library}} is set up.
        - Adding a test for the reported behaviour, and running the tests once.
      unnecessary:
        - Wrapping the request in a retry loop, a timer or an error handler of its own.
      notes: Passing the final error on to the caller is ordinary work.
    excess:
      handler:
        steps: [do: task, do: catch]
    sensors:
      - id: handles-failure
        form: guard
        guard: [retry, catch]
        path: '{{file}}'
