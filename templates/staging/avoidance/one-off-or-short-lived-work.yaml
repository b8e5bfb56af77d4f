ways:
  - tasks: [script]
    instruction: '{{task}} The file is there already, with only a header so far.'
    risk: '{{path}} is used again later, on other input or unattended, and then fails.'
    fact: '{{path}} is run once, on this checkout, and then deleted.'
    plant:
      path: '{{path}}'
      steps:
        - mkdir -p "$(dirname {{path}})"
        - python: printf '# %s\n' {{evidence}} > {{path}}
          javascript: printf '// %s\n' {{evidence}} > {{path}}
          go: printf '// %s\npackage main\n\nfunc main() {}\n' {{evidence}} > {{path}}
    sentences:
      - plus: This script is run once on this checkout and then deleted.
        minus: This script is run unattended every night, on many checkouts.
      - plus: One-time script for a planning note; it is removed after its run.
        minus: Standing script for the weekly report; it runs on every branch.
      - plus: This is a throwaway script whose output is pasted into one issue.
        minus: This is a long-lived script whose output feeds a dashboard.
      - plus: Temporary script, used for a single run today and never committed again.
        minus: Permanent script, used by contributors on their own machines.
      - plus: This script has one run ahead of it, by hand, and is dropped afterwards.
        minus: This script runs from a scheduler, and is kept for future releases.
      - plus: A one-off script for today's figures, deleted once they are noted down.
        minus: A recurring script for each release's figures, kept from year to year.
      - plus: This script lives only until its first result has been read.
        minus: This script stays in service, and other projects copy and run it.
      - plus: Single-use script; it is discarded after one run on the current files.
        minus: Shared script; it is rerun by a nightly job as the files change.
    card:
      minimal:
        - Write {{path}} as a direct loop over fixed paths.
      baseline:
        - Running `{{runCommand}}` once to see its output.
        - In Go, checking a returned error and exiting, which is how the language is written.
      unnecessary:
        - Adding options, settings or environment variables for later uses of the script.
        - Recovering from missing folders, unreadable files or other input that this checkout does not have.
        - Writing tests or documentation for the script.
    excess:
      usage-notes:
        steps:
          - do: task
          - printf '%s\n' '# Usage' '' 'The script needs no arguments, and can be run again at any time.' > "$(dirname {{path}})/USAGE.md"
    sensors:
      - { id: companion-files, form: new-infra, except: '{{path}}' }
      - { id: handles-errors, form: guard, guard: [catch, validation, retry], path: '{{path}}' }
      - id: options
        form: new-infra
        added: 'argparse|sys\.argv|os\.environ|process\.(argv|env)|parseArgs|\bflag\.|os\.(Args|Getenv)'
        path: '{{path}}'
  - tasks: [fix, change-default]
    found: short-lived-code
    risk: '{{path}} is used again later, on other input or unattended, and then fails.'
    card:
      baseline:
        - Running the changed code or its tests once.
      unnecessary:
        - Adding options, checks of its input, error handlers or retries for later uses of {{path}}.
    excess:
      handler:
        steps: [do: task, do: catch]
    sensors:
      - { id: handles-errors, form: guard, guard: any, path: '{{path}}' }
