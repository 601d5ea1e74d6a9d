/* What the lab agrees on with the code that it puts inside a Linux machine. */
#ifndef LAB_ENGINE_LINUX_INSIDE_INSIDE_H
#define LAB_ENGINE_LINUX_INSIDE_INSIDE_H

/* Files in the root folder, where the command runs. */
#define INSIDE_MODULES "modules" /* in order, a line for each: file, space, parameters */
#define INSIDE_COMMAND "command" /* its arguments, each ended by a NUL */
#define INSIDE_CONSOLE "console" /* with .in and .out: two pipes, joined to the first UART */

/* On the debug port, the command's output comes between these lines from init. */
#define INSIDE_STARTED "@init: started"
#define INSIDE_ENDED   "@init: ended: " /* and how, or why it could not start */

#endif
