"""Running a process within limits, in a container. It knows no task, and no ending but time, memory and death."""
