/* Lines and cells of a table in text. Both functions cut the text in place. */
#ifndef API_IMPORT_CSV_H
#define API_IMPORT_CSV_H

/* Returns the line at *rest and moves on. *rest becomes NULL after the last. */
char *api_next_line(char **rest);

/* The same for a line's cells. A cell loses its quotes, and the blanks around it. */
char *api_next_cell(char **rest, char separator);

#endif
