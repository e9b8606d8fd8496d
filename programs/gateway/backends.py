"""Opens the backend that a model's name stands for."""

from programs.gateway.calls import Backend
from programs.gateway.options import RECORDED, ModelOptions, is_local, is_packets


def open_backend(options: ModelOptions) -> Backend:
    if options.name.startswith(RECORDED):
        from programs.gateway.recorded import RecordedBackend

        return RecordedBackend(options.name)
    if is_packets(options.name):
        from programs.gateway.packets.backend import PacketBackend

        return PacketBackend(options)
    if is_local(options.name):
        from programs.gateway.local.backend import LocalBackend

        return LocalBackend(options)
    from programs.gateway.hosted.backend import HostedBackend

    return HostedBackend(options)


def name_in_results(options: ModelOptions) -> str:
    """What results call the model, as far as that is known without loading it."""
    return open_backend(options).name if is_packets(options.name) else options.name
