"""Framing, headers near their limit, and connections that close."""
import socket

import pytest

from harness.server import Reply, wait_until

REPORT = b'{"workers": 1}'
LENGTH = b"Content-Length: %d\r\n" % len(REPORT)
CHUNKED = b"Transfer-Encoding: chunked\r\n"
IN_CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(REPORT), REPORT)
# It is sent early, so that it takes room in the connection's buffer, and it is never finished.
NEXT_REQUEST = b"POST /stats HTTP/1.1\r\nContent-Length: 20000\r\n\r\n".ljust(12_000)


def report(headers, body=REPORT):
    return b"POST /stats HTTP/1.1\r\nHost: fedplan\r\n" + headers + b"\r\n" + body


def send_and_close(server, data):
    """The close travels in the same segment as the last bytes, to a server that waits for them."""
    connection = server.send(b"GET /healthz HTTP/1.1\r\nHost: fedplan\r\n\r\n")
    assert Reply.read_from(connection).status == 200
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
    connection.sendall(data)
    connection.shutdown(socket.SHUT_WR)
    return connection


def test_a_body_whose_end_is_in_doubt_is_refused_and_its_connection_closed(start_server):
    server = start_server()
    for headers, body in [
            (LENGTH + b"Content-Length: 2\r\n", REPORT),
            (LENGTH + b"content-length: 99\r\n", REPORT),
            (LENGTH + CHUNKED, IN_CHUNKS),
            (CHUNKED + LENGTH, IN_CHUNKS),
            (b"Transfer-Encoding: gzip, chunked\r\n", IN_CHUNKS),
            (LENGTH + b"Transfer-Encoding : chunked\r\n", REPORT)]:
        with server.send(report(headers, body) + report(LENGTH)) as connection:
            reply = Reply.read_from(connection)
        assert (reply.status, reply.headers["Connection"].lower()) == (400, "close"), headers
    assert server.get("/stats").json["workers"] == 0
    with server.send(report(CHUNKED, IN_CHUNKS)) as connection:
        assert Reply.read_from(connection).status == 200


@pytest.mark.parametrize("padding", [
    lambda size: b"X-Padding: " + b"x" * size + b"\r\n",
    lambda size: b"X: 1\r\n" * ((size - 19_000) // 20),
    lambda size: b"Origin: http://" + b"x" * (size // 2) + b"\r\n",
], ids=["one long", "many short", "repeated in the reply"])
def test_at_any_size_of_headers_a_report_is_acknowledged_or_not_counted(start_server, padding):
    server = start_server("--cors-origin=*")
    statuses = []
    for size in range(19_000, 26_000, 31):
        with server.send(report(LENGTH + padding(size)) + NEXT_REQUEST) as connection:
            statuses.append(Reply.read_from(connection).status)
    assert statuses == sorted(statuses) and set(statuses) == {200, 431}
    assert server.get("/stats").json["workers"] == statuses.count(200)


def test_many_small_cookies_fit(server):
    cookies = "; ".join(f"c{number}=1" for number in range(2000))
    assert server.get("/version", headers={"Cookie": cookies}).status == 200


@pytest.mark.threads
def test_a_close_that_comes_with_the_last_bytes_is_noticed(start_server):
    server = start_server("--timeout=1h", "--grace=1h")
    whole = report(LENGTH)
    with (send_and_close(server, whole) as answered, send_and_close(server, whole[:-1]) as cut,
          send_and_close(server, whole[:30]) as cut_early):
        assert Reply.read_from(answered).status == 200
        assert answered.recv(1) == cut.recv(1) == cut_early.recv(1) == b""
    wait_until(lambda: server.metric("connections") == 1)
    with send_and_close(server, whole[:-1]):
        server.stop()


def test_a_half_closed_caller_gets_the_whole_of_a_long_reply(server):
    with server.send_post("/v1/partition-balance", {"rows": [2_000_000], "indices": True}) as slow:
        slow.shutdown(socket.SHUT_WR)
        slow.recv(1, socket.MSG_PEEK)
        # Once this one has been closed, the watchdog has seen the other too.
        with send_and_close(server, b"GET /") as marker:
            marker.recv(1)
        assert Reply.read_from(slow).body.endswith(b"]}\n")
