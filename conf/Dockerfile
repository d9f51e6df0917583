# The image for kubernetes.conf. NOT TESTED. From the folder that `make dist` built:
#   docker build -f conf/Dockerfile --build-arg BASE=IMAGE -t registry.example.org/samehand:0.1.0 .
# BASE is a Spark 3.5 image with Java 17, your store's connector, and the Python that `make dist` named.
ARG BASE
FROM ${BASE}
COPY jars/ /opt/spark/jars/
COPY jobs/ /opt/samehand/jobs/
COPY environment/ /opt/samehand/environment/
ENV PYSPARK_PYTHON=/opt/samehand/environment/bin/python
