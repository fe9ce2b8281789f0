"""Starts the service and speaks HTTP/1.0 to it, which needs neither chunks nor the slow import of http.client."""

import json
import os
import socket
import time


class Service:
    def __init__(self, data_file):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.address = probe.getsockname()
        environment = {**os.environ, "PORT": str(self.address[1]), "DATA_FILE": data_file}
        self.pid = os.posix_spawnp("node", ["node", "server.js"], environment)

    def __enter__(self):
        for _ in range(1000):
            with socket.socket() as probe:
                if probe.connect_ex(self.address) == 0:
                    return self.call
            assert os.waitpid(self.pid, os.WNOHANG) == (0, 0), "the service ended"
            time.sleep(0.02)
        self.__exit__()
        raise AssertionError("the service did not listen")

    def __exit__(self, *_):
        os.kill(self.pid, 9)
        os.waitpid(self.pid, 0)

    def call(self, status, method, path, body=b"", **headers):
        """Demand the status, and return the answer's body and headers."""
        data = body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()
        headers = {"Host": "127.0.0.1", "Content_Type": "application/json", "Content_Length": len(data), **headers}
        lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        with socket.socket() as connection:
            connection.settimeout(20)
            connection.connect(self.address)
            connection.sendall(f"{method} {path} HTTP/1.0\r\n{lines}\r\n".encode() + data)
            head, _, text = connection.makefile("rb").read().decode().partition("\r\n\r\n")
        first, *rest = head.split("\r\n")
        assert first.split(" ")[1:2] == [str(status)], f"{method} {path} {data[:80]}: {first}, wanted {status}"
        found = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in rest)}
        if status in (204, 304):
            return text, found
        assert found["content-type"].startswith("application/json"), found
        answer = json.loads(text)
        assert status < 400 or isinstance(answer["error"], str), answer
        return answer, found
