package patchbench.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.VersionRangeRequest;
import org.eclipse.aether.resolution.VersionRangeResolutionException;
import org.eclipse.aether.version.Version;

/** What some repositories have published. */
final class Releases {
    private final RepositorySystem system;
    private final RepositorySystemSession session;
    private final List<RemoteRepository> repositories;

    Releases(RepositorySystem system, RepositorySystemSession session, List<RemoteRepository> repositories) {
        this.system = system;
        this.session = new DefaultRepositorySystemSession(session).setWorkspaceReader(null);
        this.repositories = repositories;
    }

    static Artifact pom(String group, String name, String version) {
        return new DefaultArtifact(group, name, "pom", version);
    }

    File file(Artifact artifact) throws ArtifactResolutionException {
        ArtifactRequest request = new ArtifactRequest(artifact, repositories, null);
        return system.resolveArtifact(session, request).getArtifact().getFile();
    }

    /** Only if each repository says so. One that does not answer may well have it. */
    boolean lack(Artifact pom) {
        try {
            file(pom);
            return false;
        } catch (ArtifactResolutionException error) {
            return error.getResult().isMissing();
        }
    }

    /** This version if it is published, else the newest below it, else nothing. */
    String nearest(Artifact pom) {
        if (!lack(pom)) return pom.getVersion();
        Artifact below = pom.setVersion("(," + pom.getVersion() + "]");
        List<Version> versions;
        try {
            VersionRangeRequest request = new VersionRangeRequest(below, repositories, null);
            versions = new ArrayList<>(system.resolveVersionRange(session, request).getVersions());
        } catch (VersionRangeResolutionException error) {
            return "";
        }
        versions.sort((one, other) -> other.compareTo(one));
        return versions.stream()
                .map(version -> pom.setVersion(version.toString()))
                .filter(one -> !one.isSnapshot() && !lack(one))
                .map(Artifact::getVersion)
                .findFirst()
                .orElse("");
    }

    /** By one of the recipe's commands. */
    boolean isInstalled(Artifact pom) {
        String path = session.getLocalRepositoryManager().getPathForLocalArtifact(pom);
        File folder = new File(session.getLocalRepository().getBasedir(), path).getParentFile();
        return new File(folder, "maven-metadata-local.xml").exists();
    }
}
