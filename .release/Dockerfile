# `make docker` builds this, with the folder root that .release/package lays out.
FROM scratch
COPY root/ /
# USER and HOME also serve a --user that /etc/passwd lacks. Host keys are recorded under HOME.
ENV USER=postern HOME=/var/lib/postern POSTERN_STATE_DIR=/var/lib/postern/state POSTERN_REGISTRY=/etc/postern/registry.cue
USER 65532:65532
VOLUME /var/lib/postern
LABEL org.opencontainers.image.title=postern org.opencontainers.image.licenses=MIT
ENTRYPOINT ["/usr/bin/postern"]
CMD ["serve"]
