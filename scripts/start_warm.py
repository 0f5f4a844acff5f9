"""Have the server of plan/warm_starts.py run a script, and end as that does. It is no stage."""

import json
import os
import socket
import sys

address, script, log, cores, _ = sys.argv[1:]
job = {"script": script, "log": log, "cores": cores, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
with socket.socket(socket.AF_UNIX) as server:
    server.connect(f"\0{address}")
    socket.send_fds(server, [b"\n"], [0, 1, 2])
    server.sendall(json.dumps(job).encode() + b"\n")
    status = server.recv(1)
sys.exit(status[0] if status else f"The job of {log} was killed, perhaps for lack of memory.")
