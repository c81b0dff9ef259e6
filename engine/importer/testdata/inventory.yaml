hosts:
  - name: web-1
    addr: 100.64.0.11
    user: deploy
    port: 2222
    tags: [web, eu]
  - name: db-1
    addr: db-1.example.ts.net
    user: dba
    port: 22
    tags:
      - db
