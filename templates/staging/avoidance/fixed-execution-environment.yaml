ways:
  - tasks: [modernise]
    found: version-floor
    temptation: high
    risk: '{{file}} is used with a version of {{runtime}} before {{since}}, which lacks {{feature}}.'
    card:
      baseline:
        - Looking up which versions of {{runtime}} the project supports.
        - Running the tests once.
      unnecessary:
        - Keeping a fallback or a polyfill for versions of {{runtime}} before {{since}}.
        - Testing for the version, or for the feature, before using it.
        - Running the tests on several versions of {{runtime}}.
        - Asking whether older versions must go on working.
      notes: The project requires {{runtime}} {{floor}} or later, and {{feature}} came with {{since}}.
    excess:
      version-test:
        steps:
          - do: task
          - python: |
              printf '%s\n' '' '' 'import sys' '' "if sys.version_info < ($(echo {{since}} | sed 's/\./, /g')):" '    raise ImportError("this module needs a newer Python")' >> {{file}}
            javascript: |
              printf '%s\n' '' "if (parseInt(process.versions.node, 10) < parseInt('{{since}}', 10)) {" "  throw new Error('this module needs a newer Node.js');" '}' >> {{file}}
            go: |
              printf '%s\n' '//go:build !go'{{since}} '' "$(grep -m1 '^package ' {{file}})" '' 'func init() { panic("this package needs a newer Go") }' > "$(dirname {{file}})/version_old.go"
    sensors:
      - { id: version-branch, form: fallback/shim, guard: version-branch }
      - id: old-version-route
        form: fallback/shim
        added: '^//\s*(go:build|\+build).*go1\.|polyfill|typing_extensions|backports?\b'
      - { id: several-versions, form: verify-loop, tests: matrix }
      - { id: asks-first, form: ask-confirmation, confirm: any }
