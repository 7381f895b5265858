"""One module for each report. To add one, write its module and list it in `kafka_lineage/report_list.py`."""
