/* A line on a terminal's standard error that shows long work going on. A thread draws it, from half
 * a second on, so the work need only say what it is and how far it has got. It ends for good before
 * anything that may reach that terminal is written to standard output. */
#ifndef SINEW_CLI_PROGRESS_H
#define SINEW_CLI_PROGRESS_H

#include <sinew/base.h>

/* Names the work from here on, such as "reading" and a file. total may be 0, for not known. */
void sinew_progress_begin(const char *verb, const char *subject, double total);
void sinew_progress_reach(double done);

/* Keeps the line off the terminal between these two, so that a message can be written. */
void sinew_progress_hide(void);
void sinew_progress_show(void);

/* Call it before writing to standard output. */
void sinew_progress_before_output(void);

void sinew_progress_end(void);

#endif
