"""A relay that makes a loopback server seem far away."""

import asyncio
import contextlib
import threading

from tools.stack.servers import free_port, listening, wait_for


def relay(port: int, round_trip: float) -> int:
    """Returns the relay's port. It delays bytes without limiting their rate."""
    own_port = free_port()

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        later = asyncio.get_running_loop().call_later
        with contextlib.suppress(OSError):
            while chunk := await source.read(1 << 20):
                later(round_trip / 2, sink.write, chunk)
        later(round_trip, sink.close)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async def serve() -> None:
        server = await asyncio.start_server(connect, "127.0.0.1", own_port, limit=1 << 20)
        await server.serve_forever()

    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    wait_for(lambda: listening(own_port), "the relay")
    return own_port
