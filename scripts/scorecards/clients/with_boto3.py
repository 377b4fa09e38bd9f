import boto3

queue = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"
boto3.client("sts", region_name="us-east-1").get_caller_identity()
boto3.client("sqs", region_name="us-east-1").send_message(QueueUrl=queue, MessageBody="one")
