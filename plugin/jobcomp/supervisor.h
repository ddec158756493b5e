/* The thread that keeps a recorder running, feeds it notices and logs what it says. */
#pragma once

/* Starts the thread or, if it runs, has it replace the recorder with one that reads the
 * configuration afresh. Failures are logged. */
void supervisor_start(const char *slurm_conf_path);

/* Kills the recorder, without waiting for it to catch up, and joins the thread. */
void supervisor_stop(void);
