"""Opens the backend that a model's name stands for."""

from dataclasses import replace

from programs.gateway.calls import Backend
from programs.gateway.options import RECORDED, ModelOptions, is_hosted, is_local, is_packets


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


def model_warnings(options: ModelOptions) -> list[str]:
    """What to know of a hosted model before money is spent on it. It needs no key."""
    if not is_hosted(options.name):
        return []
    from programs.gateway.hosted.backend import HostedBackend

    backend = HostedBackend(replace(options, needs_key=False))
    return [*backend.retirements, *backend.warnings]


def name_in_results(options: ModelOptions) -> str:
    """What results call the model, as far as that is known without loading it."""
    return open_backend(options).name if is_packets(options.name) else options.name
