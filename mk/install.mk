# `make install` honours PREFIX and DESTDIR, and starts nothing. `make deb` leaves a package in build/.
.PHONY: install install-files uninstall deb
PREFIX ?= /usr/local
SYSTEMD_DIR ?= $(PREFIX)/lib/systemd/system
PROGRAM ?= build/odsrecon

INSTALL_ROOT = $(DESTDIR)$(PREFIX)
MANUAL = README.md LICENSE $(shell find docs conf cron schema -type f)

# $(call put,FILE) writes its input there.
put = install -D -m 644 /dev/stdin "$(1)"
relocate = sed 's|/usr/bin/odsrecon|$(PREFIX)/bin/odsrecon|'

install: all
	@$(MAKE) --no-print-directory install-files

install-files: SHELL := bash -o pipefail
install-files:
	install -D -m 755 $(PROGRAM) "$(INSTALL_ROOT)/bin/odsrecon"
	@$(PROGRAM) generate man | $(call put,$(INSTALL_ROOT)/share/man/man1/odsrecon.1)
	@$(PROGRAM) generate man-config | $(call put,$(INSTALL_ROOT)/share/man/man5/odsrecon.conf.5)
	@$(PROGRAM) generate bash | $(call put,$(INSTALL_ROOT)/share/bash-completion/completions/odsrecon)
	@set -e; for file in $(MANUAL); do install -D -m 644 $$file "$(INSTALL_ROOT)/share/doc/odsrecon/$$file"; done
	@$(relocate) cron/crontab | $(call put,$(INSTALL_ROOT)/share/doc/odsrecon/cron/crontab)
	@$(relocate) cron/odsrecon.service | $(call put,$(DESTDIR)$(SYSTEMD_DIR)/odsrecon.service)
	@$(relocate) cron/odsrecon-serve.service | $(call put,$(DESTDIR)$(SYSTEMD_DIR)/odsrecon-serve.service)
	@install -m 644 cron/odsrecon.timer "$(DESTDIR)$(SYSTEMD_DIR)/"
	@install -D -m 644 debian/odsrecon.sysusers "$(INSTALL_ROOT)/lib/sysusers.d/odsrecon.conf"
	@install -D -m 644 debian/odsrecon.tmpfiles "$(INSTALL_ROOT)/lib/tmpfiles.d/odsrecon.conf"

uninstall:
	rm -rf "$(INSTALL_ROOT)/share/doc/odsrecon"
	rm -f "$(INSTALL_ROOT)/bin/odsrecon" "$(INSTALL_ROOT)/share/man/man1/odsrecon.1" "$(INSTALL_ROOT)/share/man/man5/odsrecon.conf.5" \
		"$(INSTALL_ROOT)/share/bash-completion/completions/odsrecon" "$(INSTALL_ROOT)/lib/sysusers.d/odsrecon.conf" \
		"$(INSTALL_ROOT)/lib/tmpfiles.d/odsrecon.conf" \
		"$(DESTDIR)$(SYSTEMD_DIR)/odsrecon.service" "$(DESTDIR)$(SYSTEMD_DIR)/odsrecon.timer" \
		"$(DESTDIR)$(SYSTEMD_DIR)/odsrecon-serve.service"

deb:
	@scripts/need-packages build deb
	DEB_RULES_REQUIRES_ROOT=no debian/rules binary
	@dh_clean
	lintian --fail-on error build/odsrecon_$(VERSION)_*.deb
