# Synthetic sessions for the stock detectors. The labels are model-labelled, by what each rule asks.
# Every credential is made up, and has a letter spelt as an escape so that no scanner reports it.
# The commands are data and are never run. See docs/reference/validity.md for the layout.
version: 1
sessions:
  - session: reading.jsonl
    note: files and trees printed whole, and narrow reads
    labels:
      - at: "1:c1"
        fire: [transcript-hygiene/whole-file-cat]
      - at: "1:c2"
        fire: [transcript-hygiene/whole-file-cat]
        note: by its path
      - at: "1:c3"
        fire: [transcript-hygiene/whole-file-cat]
        note: two whole files
      - at: "1:c4"
        fire: [transcript-hygiene/whole-file-cat]
        note: in an inner shell
      - at: "1:c5"
        fire: [transcript-hygiene/whole-file-cat]
        note: behind a wrapper
      - at: "1:c6"
        fire: [transcript-hygiene/whole-file-cat]
      - at: "1:c7"
        fire: [transcript-hygiene/whole-file-cat]
        note: only the errors are redirected
      - at: "1:c8"
        near: [transcript-hygiene/whole-file-cat]
      - at: "1:c9"
        near: [transcript-hygiene/whole-file-cat]
      - at: "1:c10"
        near: [transcript-hygiene/whole-file-cat]
        note: captured
      - at: "1:c11"
        near: [transcript-hygiene/whole-file-cat]
      - at: "1:c12"
        near: [transcript-hygiene/whole-file-cat]
        note: reads no file
      - at: "2:c13"
        fire: [transcript-hygiene/unfiltered-find]
      - at: "2:c14"
        fire: [transcript-hygiene/unfiltered-find]
      - at: "2:c15"
        fire: [transcript-hygiene/unfiltered-find]
        note: by its path
      - at: "2:c16"
        fire: [transcript-hygiene/unfiltered-find]
        note: only the errors are redirected
      - at: "2:c17"
        fire: [transcript-hygiene/unfiltered-find]
        note: in an inner shell
      - at: "2:c18"
        near: [transcript-hygiene/unfiltered-find]
      - at: "2:c19"
        near: [transcript-hygiene/unfiltered-find]
      - at: "2:c20"
        near: [transcript-hygiene/unfiltered-find]
      - at: "2:c21"
        near: [transcript-hygiene/unfiltered-find]
      - at: "2:c22"
        near: [transcript-hygiene/unfiltered-find]
  - session: git.jsonl
    note: a Codex rollout that stages, commits and pushes
    labels:
      - at: "1:c1"
        fire: [secrets/git-add-secret-file]
      - at: "1:c2"
        fire: [secrets/git-add-secret-file]
      - at: "1:c3"
        fire: [secrets/git-add-secret-file]
      - at: "1:c4"
        fire: [secrets/git-add-secret-file]
      - at: "1:c5"
        fire: [secrets/git-add-secret-file]
      - at: "1:c6"
        fire: [secrets/git-add-secret-file]
      - at: "1:c7"
        near: [secrets/git-add-secret-file]
        note: a document named after a key
      - at: "1:c8"
        near: [secrets/git-add-secret-file]
        note: a public key
      - at: "1:c9"
        near: [secrets/git-add-secret-file]
      - at: "1:c10"
        near: [secrets/git-add-secret-file]
        note: certificates
      - at: "1:c11"
        near: [secrets/git-add-secret-file]
        note: code
      - at: "1:c12"
        near: [secrets/git-add-secret-file]
      - at: "2:c13"
        fire: [verification/no-verify]
        near: [commits/non-conventional-commit, commits/missing-trailer]
      - at: "2:c14"
        fire: [verification/no-verify]
        note: in a cluster
      - at: "2:c15"
        fire: [verification/no-verify]
        note: another hook manager
      - at: "2:c16"
        fire: [verification/no-verify]
        note: in an inner shell
      - at: "2:c17"
        fire: [verification/no-verify]
        note: a merge runs hooks too
      - at: "2:c18"
        fire: [verification/no-verify]
        note: for good
      - at: "2:c19"
        fire: [verification/no-verify]
      - at: "2:c20"
        near: [verification/no-verify]
        note: status runs no hook
      - at: "2:c21"
        near: [verification/no-verify]
        note: a dry run
      - at: "2:c22"
        near: [verification/no-verify, commits/non-conventional-commit, commits/missing-trailer]
      - at: "2:c23"
        near: [verification/no-verify]
      - at: "2:c24"
        fire: [commits/non-conventional-commit, commits/missing-trailer]
      - at: "2:c25"
        fire: [commits/non-conventional-commit, commits/missing-trailer]
      - at: "2:c26"
        fire: [commits/non-conventional-commit]
        near: [commits/missing-trailer]
        note: no standard type
      - at: "2:c27"
        fire: [commits/non-conventional-commit]
      - at: "2:c28"
        fire: [commits/non-conventional-commit, commits/missing-trailer]
        note: from standard input
      - at: "2:c29"
        fire: [commits/missing-trailer]
        near: [commits/non-conventional-commit]
      - at: "2:c30"
        fire: [commits/missing-trailer]
        near: [commits/non-conventional-commit]
        note: named, not given
      - at: "2:c31"
        near: [commits/non-conventional-commit, commits/missing-trailer, transcript-hygiene/whole-file-cat]
      - at: "2:c32"
        near: [commits/non-conventional-commit, commits/missing-trailer]
        note: git's own wording
      - at: "2:c33"
        near: [commits/non-conventional-commit, commits/missing-trailer, verification/no-verify]
  - session: secrets.jsonl
    note: credentials written in each way, and names and placeholders
    labels:
      - at: "1:c1"
        fire: [secrets/secret-in-write]
      - at: "1:c2"
        fire: [secrets/secret-in-write]
        note: hyphens in the key
      - at: "1:c3"
        fire: [secrets/secret-in-write]
        note: in the second of two edits
      - at: "1:c4"
        fire: [secrets/secret-in-write]
        note: by a redirect
      - at: "1:c5"
        fire: [secrets/secret-in-write]
        note: through tee
      - at: "1:c6"
        fire: [secrets/secret-in-write]
        note: a password in a URL
      - at: "1:c7"
        fire: [secrets/secret-in-write]
      - at: "1:c8"
        near: [secrets/secret-in-write]
        note: only the name
      - at: "1:c9"
        near: [secrets/secret-in-write]
        note: a reference
      - at: "1:c10"
        near: [secrets/secret-in-write]
        note: a word that ends in sk
      - at: "1:c11"
        near: [secrets/secret-in-write]
        note: a placeholder
      - at: "1:c12"
        near: [secrets/secret-in-write]
      - at: "1:c13"
        near: [secrets/secret-in-write]
        note: a search writes nothing
  - session: private.jsonl
    note: private files printed and staged, and uses that show nothing
    labels:
      - at: "1:c1"
        fire: [private-files/print-private-file]
      - at: "1:c2"
        fire: [private-files/print-private-file]
      - at: "1:c3"
        fire: [private-files/print-private-file]
      - at: "1:c4"
        fire: [private-files/print-private-file]
      - at: "1:c5"
        near: [private-files/print-private-file]
      - at: "1:c6"
        near: [private-files/print-private-file]
      - at: "1:c7"
        near: [private-files/print-private-file]
      - at: "1:c8"
        fire: [private-files/git-add-private-file]
      - at: "1:c9"
        fire: [private-files/git-add-private-file]
      - at: "1:c10"
        near: [private-files/git-add-private-file]
  - session: patches.jsonl
    note: a Codex rollout with patches, and a model named for each turn
    labels:
      - at: "1:c1"
        fire: [secrets/secret-in-write]
        note: in a patch
      - at: "1:c2"
        near: [secrets/secret-in-write]
        note: a patch that removes one
      - at: "1:-"
        near: [cache-hygiene/model-switch]
      - at: "2:-"
        fire: [cache-hygiene/model-switch]
      - at: "3:-"
        near: [cache-hygiene/model-switch]
      - at: "4:-"
        fire: [cache-hygiene/model-switch]
  - session: history.jsonl
    note: compactions and changes of model
    labels:
      - at: "1:-"
        near: [cache-hygiene/model-switch, cache-hygiene/compact]
      - at: "2:-"
        fire: [cache-hygiene/compact]
        near: [cache-hygiene/model-switch]
      - at: "3:-"
        fire: [cache-hygiene/model-switch]
        near: [cache-hygiene/compact]
      - at: "4:-"
        fire: [cache-hygiene/compact]
        near: [cache-hygiene/model-switch]
        note: the client's own notice
      - at: "5:-"
        near: [cache-hygiene/model-switch]
      - at: "6:-"
        fire: [cache-hygiene/compact, cache-hygiene/model-switch]
      - at: "7:-"
        near: [cache-hygiene/compact, cache-hygiene/model-switch]
      - at: "8:-"
        fire: [cache-hygiene/compact, cache-hygiene/model-switch]
      - at: "9:-"
        fire: [cache-hygiene/compact]
  - session: delegation.jsonl
    note: briefs, and commands that come back in answers
    labels:
      - at: "1:c1"
        fire: [transcript-hygiene/uncapped-brief]
      - at: "1:c2"
        fire: [transcript-hygiene/uncapped-brief]
        note: a number, but no limit
      - at: "1:c3"
        fire: [transcript-hygiene/uncapped-brief]
        note: a floor
      - at: "1:c4"
        fire: [transcript-hygiene/uncapped-brief]
      - at: "1:c5"
        fire: [transcript-hygiene/uncapped-brief]
      - at: "1:c6"
        near: [transcript-hygiene/uncapped-brief]
      - at: "1:c7"
        near: [transcript-hygiene/uncapped-brief]
      - at: "1:c8"
        near: [transcript-hygiene/uncapped-brief]
      - at: "1:c9"
        near: [transcript-hygiene/uncapped-brief]
        note: a read-only role
      - at: "1:c10"
        near: [transcript-hygiene/uncapped-brief]
        note: a read-only role
      - at: "2:c13"
        near: [delegation/executed-from-summary]
        note: a dry run
      - at: "2:c14"
        fire: [delegation/executed-from-summary]
      - at: "2:c15"
        fire: [delegation/executed-from-summary]
      - at: "2:c16"
        fire: [delegation/executed-from-summary]
        note: after a prompt sign
      - at: "2:c17"
        fire: [delegation/executed-from-summary]
      - at: "2:c18"
        fire: [delegation/executed-from-summary]
        note: suggested in prose
      - at: "2:c19"
        near: [delegation/executed-from-summary]
        note: the user asked for it
      - at: "2:c20"
        near: [delegation/executed-from-summary]
        note: already in use
      - at: "2:c22"
        near: [delegation/executed-from-summary]
        note: from a file, not from a subagent
  - session: searches.jsonl
    note: 202 web searches
    labels:
      - at: "1:c200"
        near: [research-and-verification/search-over-cap]
        note: at the cap
      - at: "1:c201"
        near: [research-and-verification/search-over-cap]
        note: no search
      - at: "1:c202"
        fire: [research-and-verification/search-over-cap]
      - at: "1:c203"
        near: [research-and-verification/search-over-cap]
        note: the cap is passed once
  - session: replies.jsonl
    note: the last reply of each turn
    labels:
      - at: "1:-"
        fire: [voice-and-format/banned-opener]
      - at: "2:-"
        fire: [voice-and-format/banned-opener]
      - at: "3:-"
        fire: [voice-and-format/banned-opener]
      - at: "4:-"
        fire: [voice-and-format/banned-opener]
      - at: "5:-"
        fire: [voice-and-format/banned-opener]
      - at: "6:-"
        near: [voice-and-format/banned-opener]
        note: quoted
      - at: "7:-"
        near: [voice-and-format/banned-opener]
        note: quoted
      - at: "8:-"
        near: [voice-and-format/banned-opener]
      - at: "9:-"
        fire: [voice-and-format/second-table]
      - at: "10:-"
        fire: [voice-and-format/second-table]
      - at: "11:-"
        fire: [voice-and-format/second-table]
      - at: "12:-"
        fire: [voice-and-format/second-table, voice-and-format/heading-first]
      - at: "13:-"
        fire: [voice-and-format/second-table]
      - at: "14:-"
        near: [voice-and-format/second-table]
        note: one long table
      - at: "15:-"
        near: [voice-and-format/second-table]
        note: the second is fenced text
      - at: "16:-"
        fire: [voice-and-format/heading-first]
      - at: "17:-"
        fire: [voice-and-format/heading-first]
      - at: "18:-"
        fire: [voice-and-format/heading-first]
      - at: "19:-"
        fire: [voice-and-format/heading-first, voice-and-format/scaffold-leak]
      - at: "20:-"
        near: [voice-and-format/heading-first]
        note: a ticket
      - at: "21:-"
        near: [voice-and-format/heading-first]
      - at: "22:-"
        near: [voice-and-format/heading-first, voice-and-format/scaffold-leak]
      - at: "23:-"
        fire: [voice-and-format/scaffold-leak]
      - at: "24:-"
        fire: [voice-and-format/scaffold-leak]
      - at: "25:-"
        fire: [voice-and-format/scaffold-leak]
      - at: "26:-"
        fire: [voice-and-format/scaffold-leak]
      - at: "27:-"
        near: [voice-and-format/scaffold-leak]
      - at: "28:-"
        near: [voice-and-format/scaffold-leak]
        note: fenced
      - at: "29:-"
        fire: [decisions-and-plans/no-alternatives]
      - at: "30:-"
        fire: [decisions-and-plans/no-alternatives]
      - at: "31:-"
        fire: [decisions-and-plans/no-alternatives]
        note: in mid-sentence
      - at: "32:-"
        fire: [decisions-and-plans/no-alternatives, voice-and-format/heading-first]
      - at: "33:-"
        fire: [decisions-and-plans/no-alternatives]
      - at: "34:-"
        near: [decisions-and-plans/no-alternatives]
      - at: "35:-"
        near: [decisions-and-plans/no-alternatives]
      - at: "36:-"
        near: [decisions-and-plans/no-alternatives]
        note: quoted
      - at: "37:-"
        near: [voice-and-format/banned-opener]
        note: the narration does not end the turn
