import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.*;

/** Runs SQL jobs, each from a JSON file, with the connector in the job's own class loader: {@code Script FILE...}. */
public class Script {
    public static class Job {
        public Map<String, String> config;
        public List<URL> jars;
        public List<String> tables;
        public List<String> inserts;
    }

    public static void main(String[] files) throws Exception {
        Run.exitOnFailure();
        for (String file : files) {
            Job job = Patterns.JSON.readValue(new File(file), Job.class);
            Thread.currentThread().setContextClassLoader(new URLClassLoader(job.jars.toArray(URL[]::new)));
            Configuration config = Run.local();
            config.setString("pipeline.classpaths", String.join(";", job.jars.stream().map(URL::toString).toList()));
            job.config.forEach(config::setString);
            var tables = TableEnvironment.create(EnvironmentSettings.newInstance().withConfiguration(config).build());
            job.tables.forEach(tables::executeSql);
            StatementSet inserts = tables.createStatementSet();
            job.inserts.forEach(inserts::addInsertSql);
            inserts.execute().await();
        }
        System.exit(0);
    }
}
