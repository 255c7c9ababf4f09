"""Other retrievers as backends. Every module that imports one passes through here first, with their telemetry off."""

import os

os.environ.update(
    ANONYMIZED_TELEMETRY="False",  # Chroma
    HF_HUB_DISABLE_TELEMETRY="1",
    MEM0_TELEMETRY="False",
    ORT_DISABLE_TELEMETRY="1",
)
