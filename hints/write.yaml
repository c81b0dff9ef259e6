hints:
  heredoc-write:
    tool: write
    why: &whole write replaces the file atomically, keeps its mode and owner, shows the diff and can undo it
    when: {program: [cat], here: true, onlyOptions: [], maxOperands: 0, onlyVia: [bash, sh]}
    call: {path: {redirect: [">"]}, content: {redirect: ["<<"]}}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    match:
      - {command: "cat > /srv/app/.env <<'EOF'\nA=$1\nEOF", call: {path: /srv/app/.env, content: "A=$1\n"}}
    noMatch:
      - {command: "cat >> /srv/app/.env <<EOF\nA=1\nEOF"}
      - {command: "cat > /srv/app/.env <<EOF\nA=$(id)\nEOF"}
      - {command: "cat <<EOF\nA=1\nEOF"}

  tee-write:
    tool: write
    why: *whole
    when: {program: [tee], here: true, onlyOptions: [], maxOperands: 1, notOperands: ["/dev/*", "/proc/*", "/sys/*"]}
    call: {path: {operand: 0}, content: {text: input}}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    match:
      - command: "sudo tee /etc/motd >/dev/null <<EOF\nHello\nEOF"
        call: {path: /etc/motd, content: "Hello\n", sudo: true}
      - {command: "cat <<EOF | sudo tee /etc/motd\nHello\nEOF", call: {path: /etc/motd, content: "Hello\n", sudo: true}}
      - {command: echo 'a  b' c | tee f, call: {path: f, content: "a  b c\n"}}
    noMatch:
      - {command: "tee -a /etc/motd <<EOF\nHello\nEOF"}
      - {command: echo 1 | sudo tee /proc/sys/net/ipv4/ip_forward}
      - {command: echo -n a | tee f}
      - {command: make | tee build.txt}

  # For text that is too long to repeat in a hint, or not known until run time.
  heredoc-write-any:
    tool: write
    why: &outline write replaces the file atomically and can undo it; put your text in content, and drop dry_run to apply it
    when: {program: [cat], redirect: ["<<", "<<-"], here: true, onlyOptions: [], maxOperands: 0, onlyVia: [bash, sh]}
    call: {path: {redirect: [">"]}, content: YOUR TEXT, dry_run: true}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    priority: -5
    fallback: true
    match:
      - {command: "cat > f <<EOF\nA=$(id)\nEOF", call: {path: f, content: YOUR TEXT, dry_run: true}}
    noMatch:
      - {command: "cat >> f <<EOF\nA=1\nEOF"}
      - {command: cat > f}

  tee-write-any:
    tool: write
    why: *outline
    when: {program: [tee], redirect: ["<<", "<<-"], here: true, onlyOptions: [], maxOperands: 1, notOperands: ["/dev/*", "/proc/*", "/sys/*"]}
    call: {path: {operand: 0}, content: YOUR TEXT, dry_run: true}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    priority: -5
    fallback: true
    match:
      - {command: "tee f <<EOF\nA=$(id)\nEOF", call: {path: f, content: YOUR TEXT, dry_run: true}}
    noMatch:
      - {command: make | tee build.txt}

  sed-in-place:
    tool: write
    why: write fails unless old matches exactly once, shows the diff, and with validate rolls a bad edit back
    when: {program: [sed], here: true, options: {-i: true}, onlyOptions: [-i], minOperands: 2, maxOperands: 2}
    call: {path: {operand: 1}, old: {substitution: old}, new: {substitution: new}}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    match:
      - command: sudo sed -i 's/gzip off/gzip on/' /etc/nginx/nginx.conf
        call: {path: /etc/nginx/nginx.conf, old: gzip off, new: gzip on, sudo: true}
      - {command: cd /etc/app && sed -i s/a/b/ f, call: {path: /etc/app/f, old: a, new: b}}
      - {command: "sed -i.bak 's|/v1.2|/v1.3|g' f", call: {path: f, old: /v1.2, new: /v1.3}}
    noMatch:
      - {command: sed 's/a/b/' f}
      - {command: sed -i 's/^a.*/b/' f}
      - {command: sed -i 's/a/&b/' f}
      - {command: sed -i 's/a/b/;s/c/d/' f}
      - {command: sed -i 's/a/b/' f g}

  sed-in-place-any:
    tool: write
    why: sed -i succeeds even if nothing matches; write replaces exact text once, shows the diff and can undo it
    when: {program: [sed], here: true, options: {-i: true}, onlyOptions: [-i, -E], minOperands: 2, maxOperands: 2}
    call: {path: {operand: 1}, old: EXACT TEXT IN THE FILE, new: ITS REPLACEMENT}
    carry: [sudo]
    path: path
    judgedAs: [path]
    standsFor: tee {path}
    priority: -5
    fallback: true
    match:
      - {command: sed -i 's/^port=.*/port=81/' f, call: {path: f, old: EXACT TEXT IN THE FILE, new: ITS REPLACEMENT}}
    noMatch:
      - {command: sed -n 5p f}
