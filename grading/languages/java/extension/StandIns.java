package patchbench.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/**
 * Hands Maven a release in place of another project's snapshot, or of a test library that is gone.
 * Only the first set-up chooses. Every later build is given those choices as pins.
 */
public class StandIns extends AbstractMavenLifecycleParticipant implements WorkspaceReader {
    private final WorkspaceRepository repository = new WorkspaceRepository("patchbench");
    // An empty version means that nothing stands in.
    private final Map<String, String> versions = new HashMap<>();
    private RepositorySystem system;
    private Releases releases;

    @Override
    public void afterSessionStart(MavenSession session) {
        RepositorySystemSession resolving = session.getRepositorySession();
        if (!(resolving instanceof DefaultRepositorySystemSession)) return;
        for (String line : Given.lines("PINS")) {
            String[] sides = line.split(" -> ");
            if (sides.length == 2) versions.put(sides[0], sides[1]);
        }
        if (versions.isEmpty() && !mayChoose()) return;
        releases = new Releases(
                system, resolving, RepositoryUtils.toRepos(session.getRequest().getRemoteRepositories()));
        ((DefaultRepositorySystemSession) resolving).setWorkspaceReader(this);
    }

    @Override
    public void afterProjectsRead(MavenSession session) {
        if (releases == null) return;
        for (MavenProject project : session.getProjects()) {
            // Maven refuses a plug-in that calls itself by another version.
            for (Plugin plugin : project.getBuildPlugins()) {
                String version =
                        standIn(Releases.pom(plugin.getGroupId(), plugin.getArtifactId(), plugin.getVersion()));
                if (!version.isEmpty()) plugin.setVersion(version);
            }
            if (mayChoose()) chooseTestLibraries(project, session);
        }
    }

    private void chooseTestLibraries(MavenProject project, MavenSession session) {
        Releases offered =
                new Releases(system, session.getRepositorySession(), project.getRemoteProjectRepositories());
        for (Dependency dependency : project.getDependencies()) {
            Artifact pom =
                    Releases.pom(dependency.getGroupId(), dependency.getArtifactId(), dependency.getVersion());
            boolean isRelease = !pom.isSnapshot() && pom.getVersion().matches("\\d[\\w.-]*");
            if (!"test".equals(dependency.getScope()) || !isRelease || !isOpen(pom)) continue;
            // A jar can be published without a POM.
            Artifact jar = RepositoryUtils
                                   .toDependency(dependency, session.getRepositorySession().getArtifactTypeRegistry())
                                   .getArtifact();
            if (!offered.lack(pom) || !offered.lack(jar)) continue;
            String nearest = releases.nearest(pom), major = pom.getVersion().split("\\.")[0];
            choose(pom, nearest.startsWith(major + ".") ? nearest : "");
        }
    }

    private synchronized String standIn(Artifact asked) {
        Artifact pom = Releases.pom(asked.getGroupId(), asked.getArtifactId(), asked.getBaseVersion());
        if (mayChoose() && pom.getVersion().endsWith("-SNAPSHOT") && isOpen(pom))
            choose(pom, releases.nearest(pom.setVersion(pom.getVersion().replace("-SNAPSHOT", ""))));
        return versions.getOrDefault(name(pom), "");
    }

    private static boolean mayChoose() {
        return Given.has("STAND_INS");
    }

    /** A release of the repository's own code could hold the fix. */
    private boolean isOpen(Artifact pom) {
        return !versions.containsKey(name(pom))
                && Given.lines("OWN_ARTIFACTS").stream().noneMatch(pom.getArtifactId()::matches)
                && !releases.isInstalled(pom);
    }

    private void choose(Artifact pom, String version) {
        versions.put(name(pom), version);
        if (version.isEmpty()) return;
        System.out.println("[WARNING] Release " + version + " stands in for " + name(pom));
        try {
            Files.write(Paths.get(Given.text("STAND_INS")), Collections.singleton(name(pom) + " -> " + version),
                    StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException error) {
            throw new UncheckedIOException("PatchBench's extension failed", error);
        }
    }

    private static String name(Artifact pom) {
        return pom.getGroupId() + ":" + pom.getArtifactId() + ":" + pom.getVersion();
    }

    @Override
    public WorkspaceRepository getRepository() {
        return repository;
    }

    @Override
    public File findArtifact(Artifact artifact) {
        String version = standIn(artifact);
        try {
            return version.isEmpty() ? null : releases.file(artifact.setVersion(version));
        } catch (ArtifactResolutionException error) {
            // Maven goes on to look for the version that was asked for, and reports that.
            System.out.println("[WARNING] " + error.getMessage());
            return null;
        }
    }

    @Override
    public List<String> findVersions(Artifact artifact) {
        return standIn(artifact).isEmpty() ? Collections.emptyList()
                                           : Collections.singletonList(artifact.getBaseVersion());
    }
}
