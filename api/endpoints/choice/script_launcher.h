/* The Python launcher, which the build makes from api/python/fedplan/_launcher. */
#ifndef API_SCRIPT_LAUNCHER_H
#define API_SCRIPT_LAUNCHER_H

/* Shell commands that write its files into "$code/launcher". */
extern const char api_launcher_files[];

#endif
