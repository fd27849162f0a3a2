# The Debian package. The script `build`, beside this file, sets the variables.
name: rouse
version: ${VERSION}
version_schema: none
arch: ${ARCH}
maintainer: Rouse maintainers <maintainers@rouse.invalid>
section: admin
priority: optional
depends: [adduser, ca-certificates]
suggests: [monitoring-plugins-basic, sudo]
description: |
  on-call that tries the fix first
  When a check fails, Rouse runs a reaction on that server and checks again.
  Only if it still fails does an alert walk an escalation chain, paging one
  person after another until someone acknowledges.

  This package has the engine, the agent and the command line. Neither service
  starts until you have configured and enabled it.

scripts:
  postinstall: postinst
  preremove: prerm
  postremove: postrm

# Files of the checkout state their mode, since theirs depends on its umask.
disable_globbing: true
contents:
  - src: ${WORK}/linux-${ARCH}/rouse
    dst: /usr/bin/rouse
    expand: true

  - src: ../systemd/rouse.service
    dst: /lib/systemd/system/rouse.service
    file_info: {mode: 0644}
  - src: ../systemd/rouse-agent.service
    dst: /lib/systemd/system/rouse-agent.service
    file_info: {mode: 0644}
  - src: ../systemd/serve.env
    dst: /etc/rouse/serve.env
    type: config
    file_info: {mode: 0600}
  - src: ../systemd/agent.env
    dst: /etc/rouse-agent/agent.env
    type: config
    file_info: {mode: 0600}

  - src: ${WORK}/completions/rouse.bash
    dst: /usr/share/bash-completion/completions/rouse
    expand: true
  - src: ${WORK}/completions/rouse.zsh
    dst: /usr/share/zsh/vendor-completions/_rouse
    expand: true
  - src: ${WORK}/completions/rouse.fish
    dst: /usr/share/fish/vendor_completions.d/rouse.fish
    expand: true

  - src: ${WORK}/manual
    dst: /usr/share/doc/rouse
    type: tree
    expand: true
  - src: ${WORK}/changelog.gz
    dst: /usr/share/doc/rouse/changelog.gz
    expand: true
  - src: ${WORK}/rouse.1.gz
    dst: /usr/share/man/man1/rouse.1.gz
    expand: true
  - src: lintian-overrides
    dst: /usr/share/lintian/overrides/rouse
    file_info: {mode: 0644}
