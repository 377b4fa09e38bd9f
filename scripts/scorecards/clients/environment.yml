channels: [conda-forge]
dependencies:
  - anthropic=1.4.0
  - boto3=1.43.107
  - gh=2.102.0
  - kubernetes-client=1.34.3
  - openai=2.29.0
  - opentelemetry-exporter-otlp-proto-http=1.40.0
  - opentelemetry-sdk=1.40.0
  - pip=26.2.1
  - python=3.12
  - rclone=1.73.3
  - requests=2.34.2
  - restic=0.18.1
  - scrapy=2.14.2
  - urllib3=2.8.0
