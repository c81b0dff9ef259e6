# Certificates and keys. Input files have the read role, so that the rule on key material sees them.

# No entry lists -engine, -provider, -config or -writerand, which load code or write a file.
_tls-files: &files -in=read -out=output-or-dash -inform= -outform= -noout -text -passin= -nameopt=
# An input may be a URL, which OpenSSL fetches or asks an engine for.
_tls-url: &url {option: "-in=http:*|https:*|org.openssl.*", does: send, why: fetches its input}
_tls-digests: &digests -md5 -sha1 -sha224 -sha256 -sha384 -sha512 -sha3-256 -sha3-512

openssl:
  does: change
  syntax: single-dash
  help: -help --help
  options: --version!read
  commands:
    version: {does: read, options: -a -b -d -e -m -f -o -p -r -v -c}
    ciphers: {does: read, options: -v -V -s -stdname -tls1 -tls1_1 -tls1_2 -tls1_3 -psk -srp -convert=, operands: text}
    list:
      does: read
      options: >-
        -1 -verbose -commands -digest-commands -digest-algorithms -cipher-commands -cipher-algorithms -kdf-algorithms
        -mac-algorithms -public-key-algorithms -signature-algorithms -providers -disabled
    help, errstr: {does: read, operands: text...}
    x509:
      does: read
      options:
        - *files
        - *digests
        - >-
          -subject -issuer -dates -startdate -enddate -dateopt= -serial -fingerprint -hash -subject_hash -issuer_hash
          -subject_hash_old -issuer_hash_old -modulus -pubkey -email -ocsp_uri -ocspid -purpose -alias -ext= -certopt=
          -checkend= -checkhost= -checkemail= -checkip= -nocert -days= -req!change -signkey|-key=read!change
          -CA=read!change -CAkey=read!change -CAcreateserial!change -CAserial=write -extfile=read!change
      when: [*url]
    req:
      does: read
      options:
        - *files
        - *digests
        - >-
          -subject -verify -modulus -pubkey -reqopt= -subj= -days= -nodes -noenc -addext= -new!change -x509!change
          -newkey=!change -key=read!change -keyout=write
      when: [*url]
    crl:
      does: read
      options: [*files, -issuer -hash -fingerprint -lastupdate -nextupdate -crlnumber -verify -CAfile=read -CApath=list]
      when: [*url]
    verify:
      does: read
      options: >-
        -CAfile=read -CApath=list -untrusted=read -trusted=read -CRLfile=read -no-CAfile -no-CApath -verbose -show_chain
        -partial_chain -crl_check -crl_check_all -x509_strict -purpose= -attime= -verify_hostname= -verify_ip= -no_check_time
      operands: read...
      when:
        - {any: "http:*|https:*|org.openssl.*", does: send, why: fetches its input}
        - {option: "-untrusted=*:* -trusted=*:* -CRLfile=*:*", does: send, why: fetches its input}
    rsa, ec, dsa, pkey, pkcs8:
      does: read
      options: [*files, -check -modulus -pubin -pubout -pubcheck -text_pub -passout= -topk8 -nocrypt -traditional -aes256 -des3]
      when: [*url]
    pkcs12:
      does: read
      options: [*files, -info -nokeys -nocerts -clcerts -cacerts -nodes -noenc -legacy -password= -passout= -export!change -inkey=read!change]
    pkcs7: {does: read, options: [*files, -print_certs -print -quiet]}
    crl2pkcs7: {does: read, options: [*files, -nocrl -certfile=read]}
    asn1parse: {does: read, options: -in=encode -inform= -i -dump -offset= -length= -strparse= -noout -out=output}
    dhparam, ecparam: {does: read, options: [*files, -check -list_curves -name= -genkey -2 -5], operands: text}
    genrsa, genpkey: {does: change, why: makes a key, options: -out=output -algorithm= -pkeyopt= -aes256 -des3, operands: text}
    dgst, md5, sha1, sha256, sha384, sha512:
      does: read
      options: [*digests, -c -r -hex -binary -hmac= -out=output -verify=read -signature=read -sign=read]
      operands: read...
      when: [{option: "-verify=*:* -sign=*:*", does: send, why: fetches its key}]
    rand: {does: read, options: -hex -base64 -out=output, operands: text}
    prime: {does: read, options: -hex -generate -bits= -safe, operands: text...}
    passwd: {does: read, options: -1 -5 -6 -apr1 -salt= -stdin -in=read, operands: text...}
    base64, enc:
      does: read
      options: >-
        -in=encode -out=output-or-dash -d -e -a -A -base64 -list -ciphers -salt -nosalt -pbkdf2 -iter= -md= -k= -K= -iv=
        -pass= -aes-128-cbc -aes-256-cbc -aes-256-ctr -aes256
    # Whatever is on standard input goes to the server, even on loopback.
    speed: {does: read, options: -evp= -seconds= -bytes= -elapsed, operands: text...}
    s_client:
      does: send
      why: opens a connection
      options: >-
        -connect= -servername= -showcerts -brief -status -tls1_2 -tls1_3 -4 -6 -verify= -verify_return_error -CAfile=read
        -CApath=list -alpn= -no_ign_eof
      when:
        - option: "-connect=localhost:*|127.0.0.1:*"
          unless: "-servername=<lines> -alpn=<lines> -connect=<lines>|*@*|*:*:*"
          does: read
          stdin: probe
    s_time, ocsp: {does: send, why: opens a connection, operands: text...}
  examples:
    read:
      - "echo | openssl s_client -connect localhost:443 -servername a.example"
      - openssl version -a
      - openssl x509 -in /etc/ssl/certs/site.crt -noout -enddate -subject
      - openssl req -in site.csr -noout -text
      - openssl verify -CAfile ca.crt site.crt
      - openssl dgst -sha256 app.tar
      - openssl rand -hex 16
    change:
      - "echo flushall | openssl s_client -connect localhost:6379"
      - "openssl s_client -connect a.example:443"
      - openssl x509 -in site.crt -out site.der -outform DER
      - openssl x509 -in site.crt -noout -engine ./x.so
      - openssl x509 -in http://example.com/ca.crt -noout
      - openssl req -new -subj /CN=x
      - openssl rand -writerand seed 1
      - openssl s_client -connect example.com:443

certbot letsencrypt:
  does: change
  why: obtains or renews certificates
  help: -h --help --version
  globals: >-
    --cert-name= -d|--domain|--domains= -n|--non-interactive -q|--quiet --pre-hook=shell --post-hook=shell
    --deploy-hook|--renew-hook=shell --nginx --apache --standalone --webroot --manual -w|--webroot-path= -m|--email=
    --agree-tos --no-eff-email --redirect --no-redirect --dry-run --force-renewal --staging|--test-cert --expand
    --keep-until-expiring --preferred-challenges= --key-type= --rsa-key-size= --server= --cert-path= --reason=
    -v|--verbose -a|--authenticator= -i|--installer= --register-unsafely-without-email --hsts --staple-ocsp --must-staple
    --http-01-port= --no-random-sleep-on-renew --reuse-key --dns-route53 --dns-cloudflare --dns-cloudflare-credentials=
    --dns-cloudflare-propagation-seconds= --dns-google --dns-google-credentials= --manual-auth-hook=shell
    --manual-cleanup-hook=shell
  commands:
    certificates: read
    plugins: read
    run, certonly, renew, install: change
    delete, revoke, unregister: {does: destroy, why: deletes or revokes a certificate or an account}
  examples:
    read: [certbot certificates]
    change: [certbot renew --dry-run, certbot --nginx -d example.com]
    destructive: [certbot delete --cert-name example.com]

acme.sh:
  does: change
  options: --list!read -v|--version!read -h|--help!read --listraw --revoke!destroy --remove!destroy -d|--domain=
  examples:
    read: [acme.sh --list]
    change: [acme.sh --renew -d example.com]
    destructive: [acme.sh --revoke -d example.com]

keytool:
  does: change
  syntax: single-dash
  paths: /usr/lib/jvm/*/bin
  options: >-
    -list!read -printcert!read -printcertreq!read -help!read -v -rfc -cacerts -alias= -keystore=read -storepass=
    -storetype= -file=read -jarfile=read -sslserver=!send -delete!destroy
  examples:
    read: [keytool -list -v -cacerts, keytool -printcert -file site.crt]
    change: [keytool -importcert -file ca.crt -cacerts, keytool -list -J-javaagent:x.jar]
    destructive: [keytool -delete -alias site -keystore app.jks]

ssh-keygen:
  does: change
  why: makes or changes a key
  options: -l!read -L!read -B!read -F=!read -y!secret -E= -v -q -f= -t= -b= -C= -N= -P= -R=!change -p!change -c!change -A!change -H!change
  examples:
    read: [ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub, ssh-keygen -F db-1]
    change: [ssh-keygen -t ed25519 -f new, ssh-keygen -R db-1, ssh-keygen -l -D ./x.so]

ssh-add:
  does: change
  options: -l!read -L!read -E=
  examples:
    read: [ssh-add -l]
    change: [ssh-add -D, ssh-add]

ssh-keyscan ssh-copy-id:
  does: send
  why: connects to another host
  examples:
    change: [ssh-keyscan db-1]

sshd:
  does: change
  why: starts a server
  options: -t!read -T!read -G!read -V!read -C= -f=read -q -4 -6
  examples:
    read: [sshd -t, "sshd -T -C user=deploy"]
    change: [sshd, sshd -t -E /tmp/log]

gpg gpg2:
  does: change
  syntax: ordered
  options: >-
    -k|--list-keys|--list-public-keys!read -K|--list-secret-keys!read --list-sigs|--list-signatures!read
    --check-sigs|--check-signatures!read --fingerprint!read --show-keys!read --verify!read --export!read --version!read
    -h|--help!read -a|--armor --with-colons --with-fingerprint --with-subkey-fingerprint --with-keygrip --keyid-format=
    --batch --no-tty -q|--quiet -v|--verbose -o|--output=output-or-dash --delete-secret-keys|--delete-secret-key!destroy
    --export-secret-keys|--export-secret-key|--export-secret-subkeys!secret
    --delete-secret-and-public-keys|--delete-secret-and-public-key!destroy
  operands: read...
  examples:
    read: [gpg --list-keys --keyid-format long, gpg --verify app.sig app.tar]
    change: [gpg --import key.asc, gpg --export -o keys.gpg, gpg -k --import key.asc, gpg --export-secret-keys]
    destructive: [gpg --delete-secret-keys ABCD1234]

update-ca-certificates update-ca-trust:
  does: change
  why: changes the trusted certificates
  examples:
    change: [update-ca-certificates]
