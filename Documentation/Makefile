# SPDX-License-Identifier: GPL-2.0
# The manual as HTML. The pages need no extension, and so no conf.py.

O ?= ../build/manual

html:
	sphinx-build -q -W --keep-going -n -C -D project=rejit -D version=$(file < ../VERSION) \
		-D highlight_language=none -D html_show_copyright=0 . $(O)

.PHONY: html
