# Git. A repository's own configuration is trusted like the rest of the host's; configuration on the command line
# is not, since many settings name a program.

_git-change: &change {does: change, operands: text...}

# Git sorts these in several passes and opens --output even when the command then fails, so no option here may
# hide the next word as its value.
_git-revisions: &revisions >-
  -NUM -n|--max-count=? --skip=? --since|--after=? --since-as-filter=? --until|--before=? --author=? --committer=? --grep=?
  --grep-reflog=? --all-match --invert-grep -i|--regexp-ignore-case --basic-regexp -E|--extended-regexp
  -F|--fixed-strings -P|--perl-regexp --remove-empty --merges --no-merges --min-parents=? --max-parents=?
  --no-min-parents --no-max-parents --first-parent --exclude-first-parent-only --not --all --branches=? --tags=?
  --remotes=? --glob=? --exclude=? --reflog --single-worktree --ignore-missing --bisect --cherry-mark --cherry-pick
  --left-only --right-only --cherry -g|--walk-reflogs --merge --boundary --simplify-by-decoration --show-pulls
  --full-history --dense --sparse --simplify-merges --ancestry-path=? --date-order --author-date-order --topo-order
  --reverse --no-walk=? --do-walk --pretty=? --format=? --abbrev-commit --no-abbrev-commit --oneline --encoding=?
  --expand-tabs=? --no-expand-tabs --notes=? --no-notes --show-notes=? --relative-date --date=? --parents --children
  --left-right --graph --show-linear-break=? --follow --decorate=? --no-decorate --decorate-refs=?
  --decorate-refs-exclude=? --clear-decorations --source --mailmap --use-mailmap --no-mailmap --full-diff --log-size
  --show-signature --no-show-signature -L=?

_git-differences: &differences >-
  -p|-u|--patch -s|--no-patch -U|--unified=? --raw --patch-with-raw --indent-heuristic --no-indent-heuristic --minimal
  --patience --histogram --anchored=? --diff-algorithm=? --stat=? --stat-width=? --stat-count=? --compact-summary
  --numstat --shortstat -X|--dirstat=? --cumulative --dirstat-by-file=? --summary --patch-with-stat -z --name-only
  --name-status --submodule=? --color=? --no-color --color-moved=? --no-color-moved --color-moved-ws=? --word-diff=?
  --word-diff-regex=? --color-words=? --no-renames --check --ws-error-highlight=? --full-index --abbrev=? --no-abbrev
  -B|--break-rewrites=? -M|--find-renames=? -C|--find-copies=? --find-copies-harder -D|--irreversible-delete
  --diff-filter=? -S=? -G=? --find-object=? --pickaxe-all --pickaxe-regex -R --relative=? --no-relative -a|--text
  --ignore-cr-at-eol --ignore-space-at-eol -b|--ignore-space-change -w|--ignore-all-space --ignore-blank-lines
  -I|--ignore-matching-lines=? --inter-hunk-context=? -W|--function-context --exit-code -q|--quiet --no-ext-diff
  --no-textconv --ignore-submodules=? --src-prefix=? --dst-prefix=? --no-prefix --default-prefix --line-prefix=?
  -m -c --cc -r -t --root --diff-merges=? --no-diff-merges --no-commit-id --binary
  --output=output --ext-diff!change --textconv!change

_git-ref-filters: &ref-filters >-
  --contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= --color=? --no-color --column=?
  --no-column -i|--ignore-case --omit-empty

git:
  does: read
  needs: scratch
  help: -h --help
  options: >-
    -v|--version -C=dir -c= -P|--no-pager --git-dir=list --work-tree=list --namespace= --bare --no-replace-objects
    --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --no-optional-locks --no-advice
    --html-path --man-path --info-path -p|--paginate!change --exec-path=?!change --config-env=!hidden
  when:
    - option: -c
      unless: -c=color.*|core.pager=cat|core.pager=|core.quotepath=*|core.quotePath=*|core.abbrev=*|log.date=*
      does: change
      why: is given a setting, which can name a program
    - option: -c=alias.*|*ommand=*|*cmd=*|core.fsmonitor=*|diff.external=*|*.textconv=*|*=!*
      does: hidden
      why: is given a command as a setting
  commands:
    status:
      does: read
      options: >-
        -s|--short -b|--branch --show-stash --porcelain=? --long -v|--verbose -u|--untracked-files=? --ignore-submodules=?
        --ignored=? -z --column=? --no-column --ahead-behind --no-ahead-behind --renames --no-renames --find-renames=?
      operands: text...
    log, whatchanged: {does: read, options: [*revisions, *differences], operands: text...}
    show: {does: read, options: [*revisions, *differences], operands: read...}
    diff:
      does: read
      options: [*differences, --cached|--staged --merge-base --no-index --base --ours --theirs -NUM]
      operands: read...
      recursive: --no-index
    diff-tree, diff-index, diff-files: {does: read, options: [*differences, "--cached --pretty=?"], operands: read...}
    rev-list:
      does: read
      options: [*revisions, --count --objects --disk-usage --timestamp --header --quiet --no-commit-header]
      operands: text...
    shortlog:
      does: read
      options: >-
        -n|--numbered -s|--summary -e|--email -c|--committer -w=? --group= --format=? --all --no-merges --merges
        --since|--after= --until|--before= --author= --grep= --first-parent -NUM
      operands: text...
    blame, annotate:
      does: read
      options: >-
        -b --root --show-stats -L= -l -t --reverse --first-parent -p|--porcelain --line-porcelain --incremental
        --encoding=? --contents=read --date= --since= --no-progress -M=? -C=? --ignore-rev= --ignore-revs-file=read
        --color-lines --color-by-age -c -f|--show-name -n|--show-number -s -e|--show-email -w --abbrev=?
      operands: read...
    grep:
      does: read
      options: >-
        --cached --no-index --untracked --no-exclude-standard --exclude-standard --recurse-submodules -a|--text
        -i|--ignore-case -I --max-depth= -r|--recursive --no-recursive -w|--word-regexp -v|--invert-match -h -H --full-name
        -E|--extended-regexp -G|--basic-regexp -P|--perl-regexp -F|--fixed-strings -n|--line-number --column
        -l|--files-with-matches|--name-only -L|--files-without-match -z|--null -o|--only-matching -c|--count --color=?
        --no-color --break --heading -p|--show-function -NUM -C|--context= -A|--after-context= -B|--before-context=
        -W|--function-context -m|--max-count= --threads= -f=read -e= --and --or --not --all-match -q|--quiet
        -O|--open-files-in-pager=?!hidden
      operands: text/-e/-f read...
      default: .
      recursive: --no-index --untracked
    rev-parse, merge-base, name-rev, show-ref, show-branch, ls-tree, count-objects, check-ignore, check-attr, check-ref-format:
      {does: read, anyArgs: true}
    for-each-ref, cherry, var, version, check-mailmap, show-index, stripspace, patch-id: {does: read, anyArgs: true}
    ls-files:
      does: read
      options: >-
        -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage --directory --no-empty-directory
        -u|--unmerged -k|--killed -z --deduplicate -x|--exclude= -X|--exclude-from=read --exclude-standard
        --error-unmatch --with-tree= -t -v -f --full-name --recurse-submodules --abbrev=? --debug --eol --sparse --format=
      operands: text...
    describe:
      does: read
      options: >-
        --dirty=? --broken=? --all --tags --contains --abbrev=? --candidates= --exact-match --debug --long --match=
        --exclude= --always --first-parent
      operands: text...
    cat-file:
      does: read
      options: -t -s -e -p --batch=? --batch-check=? --batch-all-objects --buffer --unordered --follow-symlinks -z
      operands: read...
    range-diff: {does: read, options: -s|--no-patch --no-color --left-only --right-only, operands: text...}
    rerere: {does: change, commands: {"status, diff, remaining": read}}
    replace: {does: change, options: -l|--list!read, operands: text, when: [{count: 0, does: read}]}
    commit-graph, multi-pack-index: {does: change, commands: {verify: read}}
    add: {does: change, options: -n|--dry-run!read -A|--all -u|--update -v|--verbose, operands: text...}
    verify-pack: {does: read, options: -v|--verbose -s|--stat-only, operands: list...}
    hash-object: {does: read, options: -t= --stdin --no-filters -w!change, operands: read...}
    fsck:
      does: read
      options: >-
        --full --strict --unreachable --dangling --no-dangling --root --tags --cache --no-reflogs --connectivity-only
        --name-objects --progress --no-progress -v|--verbose --lost-found!change
      operands: text...
    symbolic-ref:
      does: change
      options: -q|--quiet --short -d|--delete!change
      operands: text text
      when: [{count: 1, does: read}]
    branch:
      does: change
      why: changes branches
      options:
        - *ref-filters
        - >-
          -r|--remotes -a|--all --list -l --show-current -v|--verbose -q|--quiet --abbrev=? --no-abbrev -f|--force!change
          -d|--delete!change -D!change -m|--move!change -M!change -c|--copy!change -C!change -t|--track=?!change
          -u|--set-upstream-to=!change --unset-upstream!change --edit-description!change
      operands: text...
      when:
        - {count: 0, does: read}
        - {option: --list --contains --no-contains --merged --no-merged --points-at, does: read}
        - {option: -D, does: destroy, why: deletes a branch that may not be merged}
        - {option: [-d, -f], does: destroy, why: deletes a branch that may not be merged}
    tag:
      does: change
      why: changes tags
      options: [*ref-filters, "-l|--list -v|--verify!read -n=? -d|--delete!change -a|--annotate!change -f|--force!change -m|--message=!change"]
      operands: text...
      when:
        - {count: 0, does: read}
        - {option: -l --contains --no-contains --merged --no-merged --points-at, does: read}
    remote:
      does: read
      options: -v|--verbose
      commands:
        get-url: {does: read, options: --push --all, operands: text}
        show:
          does: send
          why: asks the remote
          options: -n!read
          operands: text...
          when: [{count: 0, does: read}]
        add, rename, remove rm, set-head, set-branches, set-url, prune, update: *change
    # Options end at the first operand: `git config a.b --list` sets a.b.
    config:
      does: change
      why: changes a setting
      syntax: ordered
      options: &config-options >-
        --global --system --local --worktree -f|--file=read --blob= --fixed-value --type= --bool --int --bool-or-int
        --path --expiry-date -z|--null --name-only --show-origin --show-scope --includes --no-includes --default=
        --get!read --get-all!read --get-regexp!read --get-urlmatch!read -l|--list!read
        --add!change --replace-all!change --unset!change --unset-all!change --remove-section!change
        --rename-section!change -e|--edit!change
      operands: text...
      when: [{match: "*.*", does: read}]
      commands:
        get, list: {does: read, options: [*config-options, --all --regexp --show-names], operands: text}
    # These drop a `--` and hand the rest to git log, where it counts as options again.
    stash:
      does: change
      commands:
        list, show: &relayed-log
          does: read
          syntax: no-dashdash
          options: [*revisions, *differences, --include-untracked --only-untracked]
          operands: text...
        drop, clear: {does: destroy, why: discards stashed work, operands: text...}
        push, save, pop, apply, branch, create, store: *change
    reflog:
      does: read
      syntax: no-dashdash
      options: [*revisions, *differences]
      operands: text...
      commands:
        show, list, exists: *relayed-log
        write: *change
        expire, delete, drop: {does: destroy, why: discards the record of earlier commits, operands: text...}
    worktree:
      does: change
      commands:
        list: {does: read, options: --porcelain -v|--verbose -z}
        remove: {does: change, options: -f|--force!destroy, operands: text}
    submodule:
      does: read
      options: -q|--quiet --cached
      commands:
        status, summary: {does: read, options: --recursive --cached --files, operands: text...}
        foreach: {does: change, runs: elsewhere, syntax: ordered, options: --recursive -q|--quiet, operands: shell...}
        deinit, update: {does: change, options: -f|--force!destroy --init --recursive --remote, operands: text...}
    notes:
      does: read
      options: --ref=
      commands:
        list, show, get-ref: {does: read, operands: text}
    bisect:
      does: change
      commands:
        log: read
        run: {does: change, operands: command}
    sparse-checkout:
      does: change
      commands:
        list: read
    help: {does: read, options: -a|--all -g|--guides -c|--config -v|--verbose, operands: text}
    verify-commit, verify-tag: {does: read, options: -v|--verbose --raw, operands: text...}
    apply:
      does: change
      options: --check!read --stat!read --numstat!read --summary!read -v|--verbose -R|--reverse -p= --apply!change
      operands: read...
    bundle:
      does: change
      commands:
        verify, list-heads: {does: read, options: -q|--quiet, operands: read text...}
    read-tree: {does: change, options: -u -m --reset, operands: text..., when: [{option: [-u, --reset], does: destroy, why: discards uncommitted work}]}
    checkout-index: {does: change, options: -a|--all -f|--force!destroy, operands: text...}
    ls-remote: {does: send, why: asks the remote, operands: text...}
    clean:
      does: destroy
      why: deletes untracked files
      options: -n|--dry-run!read -d -f|--force -x -X -q|--quiet -e|--exclude= -i|--interactive!destroy --no-dry-run!destroy
      operands: text...
    reset:
      does: change
      options: --hard --soft --mixed --merge --keep -q|--quiet
      operands: text...
      when: [{option: --hard, does: destroy, why: discards uncommitted work}]
    checkout:
      does: change
      options: -f|--force -b= -B= --orphan= -t|--track=? -q|--quiet --detach --ours --theirs -p|--patch
      operands: text...
      when:
        - {option: -f --ours --theirs -p --, does: destroy, why: discards uncommitted work}
        - {count: 2+, does: destroy, why: discards uncommitted work}
        - {any: ".|..|./*|../*|/*|*/|:/*", does: destroy, why: discards uncommitted work}
    switch:
      does: change
      options: -f|--force|--discard-changes -c|--create= -C|--force-create= -d|--detach
      operands: text...
      when: [{option: -f, does: destroy, why: discards uncommitted work}]
    restore:
      does: destroy
      why: discards uncommitted work
      options: -S|--staged -W|--worktree -s|--source= -q|--quiet
      operands: text...
      when: [{option: -S, unless: -W, does: change}]
    rm:
      does: change
      options: -f|--force -r --cached -q|--quiet
      operands: text...
      when: [{option: -f, unless: --cached, does: destroy, why: deletes files with uncommitted work}]
    push:
      does: change
      why: changes the remote
      options: -f|--force --force-with-lease=? -d|--delete --mirror --prune -u|--set-upstream --tags --all -o|--push-option=
      operands: text...
      when:
        - {option: -f --force-with-lease -d --mirror --prune, does: destroy, why: discards commits on the remote}
        - {any: "+*|:*", does: destroy, why: discards commits on the remote}
    rebase:
      does: change
      options: -x|--exec=!hidden
      operands: text...
    gc:
      does: change
      options: --prune=? --aggressive --auto
      when: [{option: --prune=now|all, does: destroy, why: deletes unreachable commits}]
    prune: {does: destroy, why: deletes unreachable commits, options: -n|--dry-run!read -v|--verbose --expire=}
    filter-branch, filter-repo: {does: destroy, why: rewrites history, operands: text...}
    update-ref: {does: change, options: -d!destroy, operands: text...}
    pull: *change
    fetch: *change
    clone: *change
    commit: *change
    mv, init, merge, cherry-pick, revert, am, archive, format-patch, repack, maintenance, update-index: *change
    # An alias or a command that is not listed; the rules for -c still apply to it.
    "*": *change
  examples:
    read:
      - git add --dry-run .
      - git tag -v v1
      - git range-diff a b c
      - git replace --list
      - git -C /srv/app status -sb
      - git --no-pager log --oneline --graph -n 10 -- src
      - git diff --stat HEAD~1
      - git show HEAD:README.md
      - git rev-parse --abbrev-ref HEAD
      - git branch -avv
      - git branch --contains abc123
      - git tag -l 'v1.*'
      - git remote -v
      - git stash list
      - git reflog -5
      - git config user.name
      - git config --global --list
      - git clean -nd
      - git apply --check fix.patch
      - git -c color.ui=never grep -n TODO
    change:
      - git replace a b
      - git rerere
      - git pull --ff-only
      - git checkout main
      - git branch topic
      - git branch --unset-upstream
      - git tag v1
      - git stash
      - git config user.name --list
      - git config --unset user.name
      - git log --output=/tmp/x
      - git stash list -- --output=/tmp/x
      - git stash -- list
      - git log -in --output=/tmp/x
      - git log --grep --source --grep --output=/tmp/x
      - git diff --ext-diff
      - git -c core.pager=./x log
      - git --exec-path=/tmp status
      - git remote show origin
      - git restore --staged a.txt
      - git fsck --lost-found
      - git apply --stat --apply fix.patch
    destructive:
      - git reset --hard origin/main
      - git clean -fdx
      - git checkout .
      - git checkout -- a.txt
      - git restore a.txt
      - git branch -D topic
      - git push --force origin main
      - git push origin :old
      - git stash drop
      - git grep -O./x TODO
      - git -c 'alias.x=!rm -r build' x
      - git submodule foreach 'git reset --hard'
svn:
  does: change
  help: --version --help
  commands:
    info, status st:
      does: read
      options: -q|--quiet -v|--verbose --xml --show-item=
      operands: list...
      when: [{any: "*:* ^* *@*", does: send, why: asks the repository}]
    revert: {does: destroy, why: discards uncommitted work, operands: text...}
  examples:
    read: [svn info, svn status -q]
    change: [svn update, "svn info https://a.example/r"]
    destructive: [svn revert a]
hg:
  does: change
  help: --version --help
  commands:
    # A revision or a file pattern can hold a query that asks another repository.
    status st, log, diff, summary, branches, heads, root: {does: read, options: -q|--quiet -v|--verbose -l|--limit= --stat}
    revert, strip, purge: {does: destroy, why: discards work, operands: text...}
  examples:
    read: [hg status, hg log -l 5]
    change: [hg pull, "hg log -r 'outgoing()'", hg status --config hooks.pre-status=id]
    destructive: [hg purge]
