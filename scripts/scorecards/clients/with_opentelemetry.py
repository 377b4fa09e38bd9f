"""Exports three batches of one span each, with the SDK's defaults."""

import time

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter("https://otel.example.com/v1/traces")))
for name in ("one", "two", "three"):
    provider.get_tracer("job").start_span(name).end()
    provider.force_flush()
    time.sleep(1)
provider.shutdown()
