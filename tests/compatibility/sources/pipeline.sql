CREATE STREAM orders (id STRING KEY, email STRING, total DOUBLE) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON');
CREATE STREAM large_orders WITH (KAFKA_TOPIC='orders.large') AS SELECT id, LCASE(email) AS buyer, total FROM orders WHERE total > 100;
CREATE TABLE spend AS SELECT buyer, SUM(total) AS spent FROM large_orders GROUP BY buyer;
