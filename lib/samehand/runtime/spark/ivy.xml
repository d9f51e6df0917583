<!-- The JARs behind the graphframes-py and spark-nlp packages; keep the versions equal to theirs. -->
<ivy-module version="2.0">
  <info organisation="samehand" module="jars"/>
  <dependencies defaultconf="default->default">
    <dependency org="io.graphframes" name="graphframes-spark3_2.12" rev="0.11.0"/>
    <dependency org="com.johnsnowlabs.nlp" name="spark-nlp_2.12" rev="5.5.3"/>
    <!-- Spark brings these. -->
    <exclude org="org.apache.spark"/>
    <exclude org="org.scala-lang"/>
    <exclude org="org.apache.commons"/>
    <exclude org="org.apache.httpcomponents"/>
    <exclude org="commons-codec"/>
    <exclude org="commons-logging"/>
    <exclude org="joda-time"/>
    <exclude module="gson"/>
    <!-- Deep-learning engines and model stores, which no job uses: several hundred megabytes. -->
    <exclude module="tensorflow-cpu_2.12"/>
    <exclude module="jsl-llamacpp-cpu_2.12"/>
    <exclude module="jsl-openvino-cpu_2.12"/>
    <exclude module="onnxruntime"/>
    <exclude module="google-cloud-storage"/>
    <exclude module="rocksdbjni"/>
  </dependencies>
</ivy-module>
