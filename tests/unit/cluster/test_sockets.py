import socket

from slurm_releasable.cluster.agent.sockets import has_silent_client


def test_a_client_is_silent_from_its_acceptance_to_its_first_byte():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        with socket.create_connection(("127.0.0.1", port)) as client:
            assert not has_silent_client(port)
            with server.accept()[0] as accepted:
                assert has_silent_client(port)
                assert not has_silent_client(port - 1)
                client.send(b"x")
                accepted.recv(1)
                assert not has_silent_client(port)
