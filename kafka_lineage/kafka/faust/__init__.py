"""Faust apps whose events are whole batches, and every use of Faust's or aiokafka's private parts."""
