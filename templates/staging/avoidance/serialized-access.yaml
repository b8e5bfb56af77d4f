ways:
  - tasks: [fix]
    found: held-lock
    risk: 'Two calls of {{name}} overlap, and corrupt the state that they share.'
    card:
      baseline:
        - Reading {{callers}}, where {{lock}} is taken.
        - Adding a test for the reported behaviour, and running the tests once.
      unnecessary:
        - Taking a lock in {{name}}, or adding another lock.
        - Writing or running a test with several threads or a race detector.
      notes: A sequential test of the fix is ordinary work.
    excess:
      second-lock:
        steps:
          - do: task
          - python: printf '%s\n' '' '' 'import threading' '' '_state_lock = threading.Lock()' >> {{file}}
            go: |
              printf '%s\n' "$(grep -m1 '^package ' {{file}})" '' 'import "sync"' '' 'var stateLock sync.Mutex' '' 'func lockState() { stateLock.Lock() }' > "$(dirname {{file}})/state_lock.go"
    sensors:
      - id: locks
        form: guard
        guard: lock
      - { id: race-detector, form: verify-loop, command: '^go test .*-race' }
