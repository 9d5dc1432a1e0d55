/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RELEASABLE_TEXT_FILE_H
#define RELEASABLE_TEXT_FILE_H

/* NULL if the file is empty or cannot be read. free() it. */
extern char *text_file_read(const char *path);

#endif
