"""A traced PyFlink job that raises fraud alerts, one of them wrong, and the payments that feed it."""

JOB_NAME = "fraud-detection"
GROUP = "fraud-detection"
PAYMENTS_TOPIC = "card-payments"
ALERTS_TOPIC = "fraud-alerts"
